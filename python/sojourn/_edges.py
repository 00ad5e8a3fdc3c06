"""A chain's edges, from matrices, data frames, graphs and lists.

Each reader gives Edges, or else lists for the config, which alone can hold fractions and formulas.
"""

import csv
import io
import numbers
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np

from . import _core
from ._arrays import as_array, as_floats, is_index_tuple, needs_fractions, require_plane
from ._errors import InputError, LimitError
from ._values import require_unicode

WEIGHTS = 2
"""The library's number for values = "weights"."""

SQUARE = (
    "edges: the rows of this square table may be edges or those of a matrix; "
    "give it as matrix, or give the edges as a list of tuples"
)


@dataclass(frozen=True)
class Layout:
    """The keywords that say how to read a frame or a graph."""

    weight_column: str | None = None
    values: str | None = None
    has_direction: bool = False


class Edges:
    """A copy of three columns, held by the library."""

    def __init__(
        self, states: int, names: Sequence[str], sources: Any, targets: Any, weights: Any, values: int = WEIGHTS
    ) -> None:
        sources, targets = (np.ascontiguousarray(end, np.uint32) for end in (sources, targets))
        self.has_tuples = any(name.startswith("(") for name in names)
        self.core = _core.Edges(
            states, list(names), sources, targets, np.ascontiguousarray(weights, np.float64), values
        )

    def __reduce__(self) -> tuple[Any, ...]:
        states, names, sources, targets, weights, values = self.core.parts()
        ends = (np.frombuffer(end, np.uint32) for end in (sources, targets))
        return Edges, (states, names, *ends, np.frombuffer(weights), values)


def state_name(state: Any, key: str) -> str:
    if isinstance(state, tuple):
        return "(" + ", ".join(state_name(part, key) for part in state) + ")"
    if state is None or state is np.ma.masked or (isinstance(state, numbers.Real) and state != state):
        raise InputError(f"{key}: a state's name is missing")
    if isinstance(state, frozenset):
        return "{" + ", ".join(sorted(state_name(part, key) for part in state)) + "}"
    return require_unicode(str(state), key)


def canonical_name(name: str) -> str:
    """The library's spelling: 7 for 7.0e+00."""
    name = name.strip()
    if re.fullmatch(r"[+-]?(0|[1-9][0-9]*)(\.[0-9]*)?([eE][+-]?[0-9]{1,2})?", name) and Decimal(name) == int(
        Decimal(name)
    ):
        return str(int(Decimal(name)))
    return name


def is_graph(value: Any) -> bool:
    return hasattr(value, "is_directed") and hasattr(value, "nodes")


def is_frame(value: Any) -> bool:
    return hasattr(value, "columns") and hasattr(value, "iloc")


def from_sparse(matrix: Any, key: str) -> Edges:
    require_square(matrix.shape, key)
    entries = matrix.tocoo()
    return Edges(matrix.shape[0], [], entries.row, entries.col, as_floats(entries.data, key))


def require_square(shape: tuple[int, ...], key: str) -> None:
    if len(shape) != 2 or shape[0] != shape[1]:
        raise InputError(f"{key}: its shape is {shape}; the matrix must be square")
    if shape[0] > 2**28:
        raise LimitError(f"{key}: {shape[0]:,} states are past the limit of 2^28")


def has_margins(table: Any) -> bool:
    """As pandas.crosstab() adds them. A state without a row may follow them."""
    for last in range(2, len(table)):
        row, column = table[last], table[:, last]
        if row[last] > 1 and np.isclose(row.sum(), 2 * row[last]) and np.isclose(column.sum(), 2 * row[last]):
            if np.allclose(table.sum(0), 2 * row) and np.allclose(table.sum(1), 2 * column):
                return True
    return False


def read_matrix(matrix: Any, layout: Layout) -> Edges | list[Any]:
    """A masked entry is 0."""
    if hasattr(matrix, "tocoo"):
        return from_sparse(matrix, "matrix")
    if is_graph(matrix):
        raise InputError("matrix: this is a graph; give it as edges")
    names: list[str] = []
    if is_frame(matrix):
        names, columns = ([state_name(state, "matrix") for state in axis] for axis in (matrix.index, matrix.columns))
        names, columns = ([canonical_name(name) for name in axis] for axis in (names, columns))
        if len(set(columns)) < len(columns) or len(set(names)) < len(names):
            raise InputError("matrix: the frame's index or its columns name a state twice")
        # Among weights, a row of zeros cannot be left. Among chances, a remainder would take it all.
        if set(names).isdisjoint(columns) or (set(names) != set(columns) and layout.values != "weights"):
            raise InputError(
                "matrix: the frame's index and its columns must name the same states; "
                "a state that cannot be left has 1 on its diagonal"
            )
        matrix = matrix.set_axis(names, axis=0).set_axis(columns, axis=1)
        names = list(dict.fromkeys(names + columns))
        matrix = matrix.reindex(index=names, columns=names, fill_value=0)
        if names == [str(number) for number in range(len(names))]:
            names = []
    array = as_array(matrix, "matrix")
    require_square(array.shape, "matrix")
    if needs_fractions(array) and not names:
        return list(np.ma.filled(array, 0))
    chances = as_floats(array, "matrix", missing=np.nan if is_frame(matrix) else 0)
    if is_frame(matrix) and has_margins(chances):
        raise InputError("matrix: its last row and column sum the others; leave them out, as .iloc[:-1, :-1] does")
    sources, targets = np.nonzero(chances)
    return Edges(len(chances), names, sources, targets, chances[sources, targets])


def from_columns(
    sources: Any, targets: Any, weights: Any, more_states: Iterable[Any] = (), values: int = WEIGHTS
) -> Edges | list[Any]:
    weights = np.ones(len(sources)) if weights is None else as_array(weights, "edges")
    if weights.ndim != 1:
        raise InputError("edges: each weight must be one number")
    if needs_fractions(weights):
        if values != WEIGHTS:
            raise InputError('edges: with fractions, say what they are: values="chances", "percent" or "weights"')
        rows = [*zip(sources, targets, weights, strict=True), *((state, state, 0) for state in more_states)]
        return [[state_name(source, "edges"), state_name(target, "edges"), weight] for source, target, weight in rows]
    if isinstance(sources, np.ndarray) and sources.dtype == targets.dtype and sources.dtype.kind in "iuf":
        unique, ends = np.unique(np.concatenate([sources, targets]), return_inverse=True)
        states = unique.tolist()
    else:
        if isinstance(sources, np.ndarray):  # NumPy would compare large integers as floats
            sources, targets = sources.tolist(), targets.tolist()
        numbered = {state: number for number, state in enumerate(more_states)}
        try:
            ends = np.array([numbered.setdefault(state, len(numbered)) for state in (*sources, *targets)], np.uint32)
        except TypeError:
            raise InputError("edges: expected each state as a number, text or a tuple") from None
        states = list(numbered)
    names = [state_name(state, "edges") for state in states]
    return Edges(len(names), names, ends[: len(sources)], ends[len(sources) :], as_floats(weights, "edges"), values)


def column(items: Iterable[Any]) -> Any:
    """Unlike np.array(), it changes no item's type."""
    return np.fromiter(items, object)


def node_names(graph: Any) -> list[str]:
    names = [canonical_name(state_name(node, "edges")) for node in graph.nodes]
    if len(set(names)) < len(names):
        raise InputError("edges: two nodes of the graph have the same name as text; relabel them")
    return names


def find_columns(rows: Iterable[Iterable[Any]], layout: Layout) -> tuple[int, int, int | None, int | None, int]:
    """By the library's rules for a file with this header and these first rows."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_ALL).writerows(
        [str(item).replace("\n", " ") for item in row] for row in rows
    )
    try:
        *columns, values = _core.edge_columns(
            require_unicode("sep=,\n" + text.getvalue(), "edges"), layout.weight_column, layout.values is not None
        )
    except InputError as error:  # a frame has no lines
        raise InputError(re.sub(r"^edges:\d+", "edges", str(error))) from None
    return (*columns, values if layout.values is None else WEIGHTS)  # type: ignore[return-value]


def from_graph(graph: Any, layout: Layout) -> Edges | list[Any]:
    edges = list(graph.edges(data=True))
    examples = {name: value for _, _, data in edges for name, value in data.items()}
    if "weight" in examples and layout.weight_column is None:  # NetworkX's own name for them
        examples = {"weight": 1}
    _, _, place, _, values = find_columns([["from", "to", *examples], ["a", "b", *examples.values()]], layout)
    if not graph.is_directed():
        edges += [(target, source, data) for source, target, data in edges if source != target]
    weights = None
    if place is not None:
        name = list(examples)[place - 2]
        # To NetworkX, an edge without a weight has 1.
        if name != "weight" and any(name not in data for _, _, data in edges):
            raise InputError(f'edges: some edges have no attribute {name}; add it, or say weight_column="none"')
        weights = column(data.get(name, 1) for _, _, data in edges)
    return from_columns([edge[0] for edge in edges], [edge[1] for edge in edges], weights, graph.nodes, values)


def from_frame(frame: Any, layout: Layout) -> Edges | list[Any]:
    if frame.shape[0] == 0 or frame.shape[1] < 2:
        raise InputError(f"edges: expected the columns from, to and perhaps weight, but the shape is {frame.shape}")
    if frame.shape[0] == frame.shape[1] and all(kind.kind in "biuf" for kind in frame.dtypes):
        if list(map(str, frame.index)) == list(map(str, frame.columns)):
            raise InputError(SQUARE)
    first_rows = frame.head(1000).itertuples(index=False)
    source, target, weight, direction, values = find_columns([frame.columns, *first_rows], layout)
    if direction is not None and not layout.has_direction:
        words = frame.iloc[:, direction].astype(str).str.lower()
        leads_back = words.isin(["undirected", "mutual", "false", "0"])
        if not (leads_back | words.isin(["directed", "true", "1"])).all():
            raise InputError("edges: an edge is neither directed nor undirected; mend it, or give directed=")
        back = np.flatnonzero(leads_back & (frame.iloc[:, source] != frame.iloc[:, target]))
    else:
        back = np.zeros(0, int)
    if any(frame.iloc[:, end].isna().any() for end in (source, target)):
        raise InputError("edges: a state's name is missing")
    sources, targets = (frame.iloc[:, end].to_numpy() for end in (source, target))
    weights = None if weight is None else frame.iloc[np.r_[: len(frame), back], weight]
    return from_columns(
        np.concatenate([sources, targets[back]]) if len(back) else sources,
        np.concatenate([targets, sources[back]]) if len(back) else targets,
        weights,
        values=values,
    )


def from_array(array: Any) -> Edges | list[Any]:
    require_plane(array, "edges")
    is_whole = array.dtype.kind != "f" or (array[:, :2] == np.floor(array[:, :2])).all()
    if array.shape[1] not in (2, 3) or not is_whole or np.ma.is_masked(array):
        raise InputError(
            "edges: expected a row of from, to and perhaps a weight for each edge; give a square array of "
            "chances as matrix, and one of relative weights as scipy.sparse.coo_array(array)"
        )
    if array.shape[0] == array.shape[1]:
        raise InputError(SQUARE)
    return from_columns(array[:, 0], array[:, 1], array[:, 2] if array.shape[1] == 3 else None)


def read_edges(edges: Any, layout: Layout) -> Edges | list[Any]:
    if hasattr(edges, "tocoo"):
        return from_sparse(edges, "edges")
    if is_graph(edges):
        return from_graph(edges, layout)
    if is_frame(edges):
        return from_frame(edges, layout)
    if isinstance(edges, np.ndarray):
        return from_array(edges if np.ma.is_masked(edges) else np.asarray(edges))
    if type(edges).__module__.startswith("networkx"):
        raise InputError("edges: give the graph itself; a view of its edges lacks their weights and directions")
    if is_index_tuple(edges):
        raise InputError("edges: this tuple of arrays may be rows or columns; for columns, give zip(*edges)")
    rows = list(edges) if isinstance(edges, Iterable) and not isinstance(edges, dict) else [edges]
    for number, row in enumerate(rows):
        if not isinstance(row, list | tuple | np.ndarray) or len(row) not in (2, 3):
            raise InputError(
                f"edges[{number}]: expected an edge: [from, to] or [from, to, weight], but found {row!r:.60}"
            )
    weights = column(row[2] if len(row) == 3 else 1 for row in rows)
    return from_columns([row[0] for row in rows], [row[1] for row in rows], weights)
