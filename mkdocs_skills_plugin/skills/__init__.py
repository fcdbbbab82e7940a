"""What a repository holds: skills, their files, plugins and owners. Nothing here knows one agent from another."""
