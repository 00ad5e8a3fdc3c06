"""A chain's edges, from matrices, data frames, graphs and lists.

Each reader gives Edges, or else lists for the config, which alone can hold fractions and formulas.
"""

import numbers
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from . import _core
from ._arrays import as_array, as_floats, is_index_tuple, needs_fractions, require_plane
from ._errors import InputError, LimitError, note
from ._toml import require_unicode

# The headings that the reader of edge lists knows.
FROM_NAMES = "from source src origin fromstate fromnode fromnodeid sourcenode node1 state1 current".split()
TO_NAMES = "to target dst dest destination tostate tonode tonodeid targetnode node2 state2 next nextstate".split()
WEIGHT_NAMES = "weight weights w probability prob p chance count counts rate freq frequency value".split()


SQUARE = "edges: each row of this square table is taken as one edge, not as a row of a matrix"


class Edges:
    """A copy of three columns, held by the library."""

    def __init__(self, states: int, names: Sequence[str], sources: Any, targets: Any, weights: Any) -> None:
        ends = (np.ascontiguousarray(end, np.uint32) for end in (sources, targets))
        self.has_tuples = any(name.startswith("(") for name in names)
        self.core = _core.Edges(states, list(names), next(ends), next(ends), np.ascontiguousarray(weights, np.float64))

    def __reduce__(self) -> tuple[Any, ...]:
        states, names, sources, targets, weights = self.core.parts()
        ends = (np.frombuffer(end, np.uint32) for end in (sources, targets))
        return Edges, (states, names, *ends, np.frombuffer(weights))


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


def read_matrix(matrix: Any) -> Edges | list[Any]:
    """A masked entry is 0."""
    if hasattr(matrix, "tocoo"):
        return from_sparse(matrix, "matrix")
    if is_graph(matrix):
        raise InputError("matrix: this is a graph; give it as edges")
    names: list[str] = []
    if is_frame(matrix):
        require_square(matrix.shape, "matrix")
        names, columns = ([state_name(state, "matrix") for state in axis] for axis in (matrix.index, matrix.columns))
        position = {name: number for number, name in enumerate(columns)}
        if sorted(names) != sorted(columns):
            raise InputError("matrix: the frame's index and its columns must name the same states")
        matrix = matrix.iloc[:, [position[name] for name in names]]
        if names == [str(number) for number in range(len(names))]:
            names = []
    array = as_array(matrix, "matrix")
    require_square(array.shape, "matrix")
    if needs_fractions(array) and not names:
        return list(np.ma.filled(array, 0))
    chances = as_floats(array, "matrix", missing=np.nan if is_frame(matrix) else 0)
    sources, targets = np.nonzero(chances)
    return Edges(len(chances), names, sources, targets, chances[sources, targets])


def from_columns(sources: Any, targets: Any, weights: Any, more_states: Iterable[Any] = ()) -> Edges | list[Any]:
    weights = np.ones(len(sources)) if weights is None else as_array(weights, "edges")
    if weights.ndim != 1:
        raise InputError("edges: each weight must be one number")
    if needs_fractions(weights):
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
    return Edges(len(names), names, ends[: len(sources)], ends[len(sources) :], as_floats(weights, "edges"))


def column(items: Iterable[Any]) -> Any:
    """Unlike np.array(), it changes no item's type."""
    return np.fromiter(items, object)


def node_names(graph: Any) -> list[str]:
    names = [canonical_name(state_name(node, "edges")) for node in graph.nodes]
    if len(set(names)) < len(names):
        raise InputError("edges: two nodes of the graph have the same name as text; relabel them")
    return names


def from_graph(graph: Any) -> Edges | list[Any]:
    edges = list(graph.edges(data=True))
    unweighted = sum("weight" not in data for _, _, data in edges)
    others = sorted({str(name) for _, _, data in edges for name in data} - {"weight"})
    if unweighted > 0 and (others or unweighted < len(edges)):
        unused = f"; {', '.join(others)} is not read" if others else ""
        note(f"edges: {unweighted:,} of {len(edges):,} edges have no attribute weight, and count as 1{unused}")
    if not graph.is_directed():
        edges += [(target, source, data) for source, target, data in edges if source != target]
    weights = column(data.get("weight", 1) for _, _, data in edges)
    return from_columns([edge[0] for edge in edges], [edge[1] for edge in edges], weights, graph.nodes)


def from_frame(frame: Any) -> Edges | list[Any]:
    headings = [str(name) for name in frame.columns]
    names = [re.sub(r"[ _.#]", "", heading.lower()) for heading in headings]
    source, target, weight = (
        next((number for number, name in enumerate(names) if name in known), None)
        for known in (FROM_NAMES, TO_NAMES, WEIGHT_NAMES)
    )
    rest = [number for number in range(len(names)) if number not in (source, target, weight)]
    is_numbered = names == [str(number) for number in range(len(names))]
    if source is None and target is None and len(names) <= 3 and len(rest) >= 2:
        source, target, *rest = rest
        if not is_numbered:
            note(f"edges: the columns {headings[source]} and {headings[target]} are taken as from and to")
        elif frame.shape[0] == frame.shape[1] and all(kind.kind in "biuf" for kind in frame.dtypes):
            note(SQUARE)
    if source is None or target is None or (weight is None and len(rest) > 1):
        raise InputError(f"edges: expected the columns from, to and perhaps weight, but found {', '.join(headings)}")
    if weight is None and rest and rest[0] > max(source, target):
        weight = rest.pop()
        if not is_numbered:
            note(f"edges: the column {headings[weight]} is taken as the weights")
    if rest:
        note(f"edges: these columns are left out: {', '.join(headings[number] for number in rest)}")
    ends = [frame.iloc[:, number] for number in (source, target)]
    if any(end.isna().any() for end in ends):
        raise InputError("edges: a state's name is missing")
    return from_columns(ends[0].to_numpy(), ends[1].to_numpy(), None if weight is None else frame.iloc[:, weight])


def from_array(array: Any) -> Edges | list[Any]:
    require_plane(array, "edges")
    is_whole = array.dtype.kind != "f" or (array[:, :2] == np.floor(array[:, :2])).all()
    if array.shape[1] not in (2, 3) or not is_whole or np.ma.is_masked(array):
        raise InputError(
            "edges: expected a row of from, to and perhaps a weight for each edge; give a square array of "
            "chances as matrix, and one of relative weights as scipy.sparse.coo_array(array)"
        )
    if array.shape[0] == array.shape[1]:
        note(SQUARE)
    return from_columns(array[:, 0], array[:, 1], array[:, 2] if array.shape[1] == 3 else None)


def read_edges(edges: Any) -> Edges | list[Any]:
    if hasattr(edges, "tocoo"):
        return from_sparse(edges, "edges")
    if is_graph(edges):
        return from_graph(edges)
    if is_frame(edges):
        return from_frame(edges)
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
