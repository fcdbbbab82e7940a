"""What a changed subject can do, or hide, that it could not before."""

from .checks import flags_for
from .flag import Comparison

__all__ = ["Comparison", "flags_for"]
