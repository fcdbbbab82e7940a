"""Bytes become skills: front matter, bundled files and findings. Nothing here knows one agent from another."""
