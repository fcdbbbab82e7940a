"""What a review reports on: skills, plugins, settings and linked files, and which became which."""
