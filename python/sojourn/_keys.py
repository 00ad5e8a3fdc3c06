"""The keywords of models and commands, for editors and type checkers. The library checks their values."""

import os
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any, Literal, TypeAlias, TypedDict

Path: TypeAlias = str | os.PathLike[str]
Number: TypeAlias = float | Fraction | Decimal | str
"""Text is a fraction such as "1/3", or a formula."""
Data: TypeAlias = Any
"""A file's name, or anything that NumPy can make an array of."""


class SharedKeys(TypedDict, total=False):
    start: Any
    steps: Number | None
    parameters: Mapping[str, Number] | None
    set: Mapping[str, Number] | None
    header: bool
    row_names: bool
    decimal: Literal[".", ","]


class KillKey(TypedDict, total=False):
    kill: Number


class WalkKeys(SharedKeys, KillKey, total=False):
    size: Iterable[Number] | int
    bounds: Iterable[Iterable[Number]]
    map: Data
    kill_map: Data
    legend: Mapping[str, Any]
    threshold: Number
    transparent: Literal["wall", "free"]
    moves: str | Iterable[Iterable[Number]] | Mapping[str, Iterable[int]]
    weights: Iterable[Number]
    boundary: str | Iterable[str | Iterable[str]]
    blocked: Literal["stay", "redraw"]
    walls: Iterable[Any]
    traps: Iterable[Mapping[str, Any]]
    halfspaces: Iterable[Mapping[str, Any]]
    self_avoiding: bool
    trap_density: Number


class ChainKeys(SharedKeys, KillKey, total=False):
    edges: Data
    directed: bool
    matrix: Data
    remainder: str
    labels: Path
    exits: Mapping[Any, Any]
    values: Literal["chances", "percent", "weights"]
    from_: Literal["rows", "columns"]
    diagonal: Literal["given", "rest"]
    weight_column: str | int
    count_from: Literal[0, 1]
    first_return: bool
    distinct_names: bool


class LandscapeKeys(SharedKeys, total=False):
    resistance: Data
    mortality: Data
    fidelity: Data
    directions: Literal[4, 8]
    distances: Literal["cells", "plane", "degrees"]
    targets: Mapping[str, Data]


class ModelKeys(WalkKeys, ChainKeys, LandscapeKeys, total=False):
    pass


class Running(TypedDict, total=False):
    """None of these changes a result."""

    threads: int | None
    kernel: str | None
    memory_limit: int | str | None
    quiet: bool
    progress: bool | Callable[[float], object]


class CommandKeys(ModelKeys, Running, total=False):
    pass


class ExactKeys(CommandKeys, total=False):
    exit: str | int | None


class SampleKeys(CommandKeys, total=False):
    walkers: float | None
    seed: int | None


class SimulateKeys(ExactKeys, SampleKeys, total=False):
    method: str | Iterable[str]
    precision: float | None
    max_steps: float | None
    confidence: float
    interval: Literal["clopper-pearson", "wilson", "wald", "confidence-sequence"]
    population: float
    replicates: float
    guide: bool


class AuditKeys(CommandKeys, total=False):
    false_alarm_rate: float


class ValidateKeys(SimulateKeys, AuditKeys, total=False):
    replications: int
