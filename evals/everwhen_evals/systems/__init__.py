"""The memories that the evals can run, behind one small protocol."""

from everwhen_evals.data.cases import Session, Turn
from everwhen_evals.systems.protocol import System
from everwhen_evals.systems.registry import open_system

__all__ = ["Session", "System", "Turn", "open_system"]
