"""Bytes become documents: front matter, Markdown, JSON and TOML. Nothing here knows what a skill is."""
