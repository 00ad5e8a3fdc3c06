"""Python's values in TOML's syntax, which is how the library's readers take them."""

import json
import numbers
import os
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any

import numpy as np

from ._arrays import is_index_tuple
from ._errors import InputError

DEEPEST = 16
UNORDERED = {"walls", "traps", "targets", "exits"}
"""The keys in which a set may stand for a list."""


def require_unicode(text: str, key: str) -> str:
    if not text.isascii() and any("\ud800" <= character <= "\udfff" for character in text):
        raise InputError(f"{key}: {text!a} is not valid Unicode")
    return text


def quoted(text: str, key: str) -> str:
    return json.dumps(require_unicode(text, key), ensure_ascii=False).replace("\x7f", r"\u007f")


def digits(number: int) -> str:
    return format(Decimal(number), "f")  # str() stops at 4,300 digits


def literal(value: Any, key: str, depth: int = 0) -> str:
    """A float stands for the shortest decimal that reads back as it, so 0.1 is 1/10."""
    if type(value) is float or (type(value) is int and abs(value) < 2**63):
        return repr(value)
    if isinstance(value, str):
        return quoted(value, key)
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, int | numbers.Rational):
        top, bottom = int(value.numerator), int(value.denominator)
        if bottom == 1 and abs(top) < 10**300:
            return str(top) if abs(top) < 2**63 else f"{top}e0"
        return f'"{digits(top)}/{digits(bottom)}"'
    if isinstance(value, np.longdouble | Decimal) and float(value) != value and value == value:
        return f'"{value!s}"'
    if isinstance(value, float | numbers.Real | Decimal):
        return repr(float(value))
    if isinstance(value, os.PathLike):
        return quoted(os.path.abspath(value), key)
    if depth == DEEPEST:
        raise InputError(f"{key}: this is nested more than {DEEPEST} deep")
    if isinstance(value, Mapping):
        entries = (f"{quoted(str(name), key)} = {literal(item, key, depth + 1)}" for name, item in value.items())
        return "{" + ", ".join(entries) + "}"
    if value is np.ma.masked:
        return "nan"
    if isinstance(value, np.ndarray) or hasattr(value, "to_numpy"):
        array = value if np.ma.isMaskedArray(value) else np.asarray(value)
        return literal(list(array) if array.ndim > 0 else array[()], key, depth + 1)
    if isinstance(value, set | frozenset) and key not in UNORDERED:
        raise InputError(f"{key}: a set has no order; give a list")
    if key in UNORDERED and is_index_tuple(value):
        raise InputError(f"{key}: this tuple of arrays may be cells or their coordinates; use np.argwhere(), or a list")
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        items = [literal(item, key, depth + 1) for item in value]
        # A set's order differs from one run to the next.
        return "[" + ", ".join(sorted(items) if isinstance(value, set | frozenset) else items) + "]"
    raise InputError(f"{key}: expected a number, text, a list or a dict, but found {value!r:.60}")
