"""What to do about a catalog: the patch of `fix`, and the ways back under a budget."""
