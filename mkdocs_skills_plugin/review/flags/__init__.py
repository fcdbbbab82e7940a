"""What a changed subject can do, or hide, that it could not before."""

from .checks import flags_for
from .flag import BRINGS, Comparison

__all__ = ["BRINGS", "Comparison", "flags_for"]
