"""Templates, assets and the starter site. Any of them can be overridden file by file."""
