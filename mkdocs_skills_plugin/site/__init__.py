"""The model becomes pages and files. No site generator is known here."""

from .build import Site
from .page import Page

__all__ = ["Page", "Site"]
