"""The model becomes pages and files. No site generator is known here."""

from .build import Site
from .page import File, Page

__all__ = ["File", "Page", "Site"]
