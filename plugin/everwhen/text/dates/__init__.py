"""Find the times that English text names, and tell which questions are about time."""

from everwhen.text.dates.questions import asks_about_past, asks_when
from everwhen.text.dates.windows import Window, find_windows

__all__ = ["Window", "asks_about_past", "asks_when", "find_windows"]
