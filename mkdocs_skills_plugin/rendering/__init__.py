"""Untrusted text becomes HTML. Workers import this package, so it stays light."""
