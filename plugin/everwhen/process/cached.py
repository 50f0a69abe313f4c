"""A `cached_property` that takes no lock, as Python's own does from 3.12.

In 3.11 all instances share one lock. Threads queue on it, and a forked child can inherit it held.
"""

from typing import TYPE_CHECKING

__all__ = ["cached_property"]

if TYPE_CHECKING:
    from functools import cached_property
else:
    import functools

    class cached_property(functools.cached_property):
        """Computed when first read. Two threads that race may each compute it."""

        def __get__(self, instance: object, owner: type | None = None) -> object:
            if instance is None:
                return self
            return vars(instance).setdefault(self.attrname, self.func(instance))
