"""Python's many kinds of value, as the few that a config holds."""

import numbers
import os
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any, TypeAlias

import numpy as np

from ._arrays import is_index_tuple
from ._errors import InputError

Value: TypeAlias = "bool | int | float | str | list[Value] | dict[str, Value]"

DEEPEST = 16
UNORDERED = {"walls", "traps", "targets", "exits"}
"""The keys in which a set may stand for a list."""


def require_unicode(text: str, key: str) -> str:
    if not text.isascii() and any("\ud800" <= character <= "\udfff" for character in text):
        raise InputError(f"{key}: {text!a} is not valid Unicode")
    return text


def digits(number: int) -> str:
    return format(Decimal(number), "f")  # str() stops at 4,300 digits


def config_value(value: Any, key: str, depth: int = 0) -> Value:
    """A float stands for the shortest decimal that reads back as it, so 0.1 is 1/10. Other numbers become text."""
    if type(value) is float or (type(value) is int and abs(value) < 2**63):
        return value
    if isinstance(value, str):
        return require_unicode(value, key)
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, int | numbers.Rational):
        top, bottom = int(value.numerator), int(value.denominator)
        return top if bottom == 1 and abs(top) < 10**300 else f"{digits(top)}/{digits(bottom)}"
    if isinstance(value, np.longdouble | Decimal) and float(value) != value and value == value:
        return str(value)
    if isinstance(value, float | numbers.Real | Decimal):
        return float(value)
    if isinstance(value, os.PathLike):
        return require_unicode(os.path.abspath(value), key)
    if depth == DEEPEST:
        raise InputError(f"{key}: this is nested more than {DEEPEST} deep")
    if isinstance(value, Mapping):
        table = {require_unicode(str(name), key): config_value(item, key, depth + 1) for name, item in value.items()}
        if len(table) < len(value):
            raise InputError(f"{key}: two of its names read the same as text, as 1 and '1' do")
        return table
    if value is np.ma.masked:
        return np.nan
    if isinstance(value, np.ndarray) or hasattr(value, "to_numpy"):
        array = value if np.ma.isMaskedArray(value) else np.asarray(value)
        return config_value(list(array) if array.ndim > 0 else array[()], key, depth + 1)
    if isinstance(value, set | frozenset) and key not in UNORDERED:
        raise InputError(f"{key}: a set has no order; give a list")
    if key in UNORDERED and is_index_tuple(value):
        raise InputError(f"{key}: this tuple of arrays may be cells or their coordinates; use np.argwhere(), or a list")
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        items = [config_value(item, key, depth + 1) for item in value]
        # A set's order differs from one run to the next.
        return sorted(items, key=repr) if isinstance(value, set | frozenset) else items
    raise InputError(f"{key}: expected a number, text, a list or a dict, but found {value!r:.60}")
