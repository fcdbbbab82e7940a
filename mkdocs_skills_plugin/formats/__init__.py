"""What the commands print. A file's name says what it shows, then in which form. `ci_` files serve `scan` and `diff`."""
