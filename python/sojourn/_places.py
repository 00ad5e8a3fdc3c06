"""Tables by place, as arrays in the shape of the board and as rows."""

from typing import Any

import numpy as np

from . import _core
from ._arrays import Floats
from ._fields import Table, records
from ._jobs import perform
from ._models import Model

Origin = tuple[int, ...]


def board_array(table: _core.Table, model: Model, column: str, log10: bool, quiet: bool) -> tuple[Floats, Origin]:
    found = perform(table.array(model._config, table.columns().index(column), log10), quiet=quiet)
    array, positions = np.asarray(found).reshape(found.shape), model._positions()
    return array if positions is None else array[positions], tuple(found.origin)


def rows_of(table: _core.Table) -> Table:
    """The columns of the CSV file, each with its log10 twin."""
    columns: dict[str, Any] = {}
    if names := table.names:
        columns["state"] = np.array(names, object)
    elif table.axes > 0:
        cells = np.frombuffer(table.coordinates(), np.int64).reshape(-1, table.axes)
        columns = {f"axis{axis}": cells[:, axis] for axis in range(table.axes)}
    for number, name in enumerate(table.columns()):
        columns[name] = np.frombuffer(table.column(number, False))
        columns[f"log10_{name}"] = np.frombuffer(table.column(number, True))
    return records(columns)
