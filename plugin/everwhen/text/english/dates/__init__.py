"""Find the times that English text names."""

from everwhen.text.english.dates.finding import NamedTime, find_times

__all__ = ["NamedTime", "find_times"]
