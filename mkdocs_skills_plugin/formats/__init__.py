"""One file for each output of the commands: a catalog or a review, as text, JSON or what a CI host reads."""
