"""Exceptions and warnings."""

import inspect
import warnings
from typing import Any


class Error(Exception):
    """The base of Sojourn's exceptions. Raised as it is, it means that a file could not be written."""

    result: Any = None
    """The result, if it was found before the failure."""


class InputError(Error, ValueError):
    """The input is wrong. The message gives the place, the value and what is allowed."""


class LimitError(InputError):
    """The input is well formed, but past a stated limit or too large for the memory allowed."""


class Note(UserWarning):
    """Input was dropped or guessed at, or a result should be read with care."""


def note(text: str) -> None:
    """Warns, from the line that called into this package."""
    level, frame = 1, inspect.currentframe()
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(text, Note, stacklevel=level)
