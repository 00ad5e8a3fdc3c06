"""Arrays of any type and layout, as the doubles that the library takes."""

import numbers
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._errors import InputError, note

Floats: TypeAlias = NDArray[np.float64]


def as_array(value: Any, key: str) -> NDArray[Any]:
    """What is missing is masked, NaN or None."""
    if hasattr(value, "toarray"):  # SciPy's sparse formats
        value = value.toarray()
    if attributes := getattr(value, "attrs", None):  # xarray and HDF, where they have not applied these
        marks = [attributes[name] for name in ("_FillValue", "missing_value", "nodata") if name in attributes]
        scale, offset = attributes.get("scale_factor", 1), attributes.get("add_offset", 0)
        if marks or (scale, offset) != (1, 0):
            stored = np.asarray(value)
            scaled = stored if (scale, offset) == (1, 0) else stored * float(scale) + offset
            return np.ma.masked_array(scaled, np.isin(stored, marks))
    if hasattr(value, "isna") and np.asarray(value).dtype == object:  # pandas
        return np.ma.masked_array(np.asarray(value), np.asarray(value.isna()))
    try:
        if isinstance(value, list | tuple) and any(np.ma.isMaskedArray(row) for row in value):
            return np.ma.masked_array(value)
        return value if np.ma.isMaskedArray(value) else np.asarray(value)
    except ValueError:
        raise InputError(f"{key}: the array is ragged: its rows differ in length") from None


def is_index_tuple(value: object) -> bool:
    """As from np.where()."""
    return isinstance(value, tuple) and len(value) > 0 and all(getattr(part, "ndim", 0) == 1 for part in value)


def is_double(entry: object) -> bool:
    """Whether a double stands for it exactly, or it is missing."""
    if isinstance(entry, Fraction | Decimal):
        return -1e300 < entry < 1e300 and Fraction(repr(float(entry))) == entry
    return entry is None or isinstance(entry, numbers.Real | np.bool_)


def needs_fractions(array: NDArray[Any]) -> bool:
    """Whether it holds fractions that no double stands for, or formulas."""
    return array.dtype.kind in "OU" and not all(map(is_double, np.ma.compressed(array)))


def as_floats(array: NDArray[Any], key: str, missing: float = np.nan) -> Floats:
    """In C's order, with `missing` where it is masked."""
    if array.dtype.kind not in "biufO":
        raise InputError(f"{key}: expected real numbers, but the array's type is {array.dtype}")
    if np.ma.is_masked(array):
        floats = as_floats(np.asarray(np.ma.filled(array, 0)), key)  # filling makes a copy
        floats[np.ma.getmaskarray(array)] = missing
        return floats
    if needs_fractions(array):
        entry = next(entry for entry in array.flat if not is_double(entry))
        raise InputError(f"{key}: this array takes only numbers that a float holds, but it has {entry!r:.60}")
    array = np.asarray(array)
    try:
        with np.errstate(all="ignore"):
            floats = np.asarray(array, np.float64, order="C")
    except OverflowError:
        raise InputError(f"{key}: a number is past 1e308") from None
    if array.dtype.kind == "f" and array.itemsize > 8:
        if ((floats == 0) != (array == 0)).any() or (np.isinf(floats) != np.isinf(array)).any():
            raise InputError(f"{key}: expected 0, or numbers from 1e-307 to 1e308; give others as Fraction")
        if (np.isfinite(array) & (floats != array)).any():
            note(f"{key}: the values are rounded to 64-bit floats")
    elif array.dtype.kind in "iu" and array.size > 0 and array.itemsize > 4 and floats.max() > 2**53:
        note(f"{key}: values past 2^53 are rounded to 64-bit floats")
    return floats


def require_plane(array: NDArray[Any], key: str) -> None:
    if array.ndim != 2 or array.size == 0:
        raise InputError(f"{key}: expected an array with rows and columns, but its shape is {array.shape}")


class Raster:
    """A copy of an array, held by the library."""

    def __init__(self, values: Floats) -> None:
        self.shape = values.shape
        self.core = _core.Raster(values.shape[0], values.shape[1], values.reshape(-1))

    def __reduce__(self) -> tuple[Any, ...]:
        return Raster, (np.frombuffer(self.core.values()).reshape(self.shape),)
