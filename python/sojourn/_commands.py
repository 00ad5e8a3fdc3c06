"""The program's commands, as functions.

Each takes a model, or a config's path. Its keywords are the command's flags: any key of the model, to
override it, and these, of which none changes a result:

threads, kernel, memory_limit
    As the flags.
progress
    False, or a function that is called with the share of the work that is done.
quiet
    No progress and no warnings.
"""

from __future__ import annotations

import contextlib
import csv
import difflib
import itertools
import json
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from typing import Any, Generic, TypeVar, cast

import numpy as np

from . import _core
from ._arrays import as_array, as_floats
from ._errors import InputError, note
from ._jobs import RUNNING, Path, Running, as_path, in_python_terms, perform
from ._keywords import keywords_of
from ._models import Model, load
from ._results import Audit, Estimate, Exact, Lifetime, Result, Run, Validation
from ._sample import Sample

R = TypeVar("R", bound=Result)

DATA_KEYS = {"map", "kill_map", "start", "edges", "matrix", "labels", "resistance", "mortality", "fidelity", "targets"}
DATA_KEYS |= {"rewards", "prism", "properties"}
MODEL = keywords_of("walk", "chain", "landscape", "process") | {"parameters", "set"}
QUESTION = keywords_of("question")
SIMULATION = QUESTION | keywords_of("simulate")


class Call(Generic[R]):
    """A model under the keywords of one call."""

    def __init__(self, model: Model | Path, keywords: Mapping[str, Any], own: Set[str], make: Callable[..., R]) -> None:
        """`own` has the keywords that the command takes beside the model's."""
        check_keywords(keywords, MODEL | RUNNING | own)
        model = as_model(model)
        keys = dict(keywords)
        self.running = {key: keys.pop(key) for key in RUNNING & keys.keys()}
        if keys.keys() & DATA_KEYS:  # a map that is found later must be of the data as they are now
            given = {key: keys.pop(key) for key in list(keys) if key in MODEL}
            model = model._built_with(given, self.running.get("quiet", False))
        self.model, changes = model._with(keys)
        self.request = changes.request(model._config)
        self.make = make

    def answer(self, work: _core.Work[_core.Answer], out: Path | None = None, rasters: bool = False) -> R:
        return answer_of(work, lambda found: self.make(found, self.model, self.running), self.running, out, rasters)


def answer_of(
    work: _core.Work[_core.Answer],
    make: Callable[[_core.Answer], R],
    running: Running,
    out: Path | None,
    rasters: bool = False,
) -> R:
    found = perform(work, out, rasters, make, **running)
    for warning in [] if running.get("quiet") else found.warnings():
        note(in_python_terms(warning))
    return make(found)


def as_model(model: Model | Path) -> Model:
    if isinstance(model, str | os.PathLike):
        return load(model)
    if not isinstance(model, Model):
        wanted = "a Walk, a Chain, a Landscape, a Process or a config's path"
        raise InputError(f"expected {wanted}, but found {model!r:.60}")
    return model


def check_keywords(keywords: Mapping[str, Any], allowed: Set[str]) -> None:
    for key in keywords.keys() - allowed:
        known = sorted(allowed)
        near = difflib.get_close_matches(key, known, 1, 0.7)
        advice = f'Did you mean "{near[0]}"?' if near else f"Beside those of its signature: {', '.join(known)}"
        raise InputError(f'unknown keyword "{key}". {advice}')


def show(model: Model | Path, **keys: Any) -> Result:
    """The model as it was understood.

    >>> show(Walk(size=(8, 8), moves="knight", start=(0, 0))).summary
    '8 x 8 cells, 8 moves, from [0, 0]'
    """
    call = Call(model, keys, set(), Result)
    return call.answer(_core.show(call.request))


def exact(
    model: Model | Path,
    *,
    curve: bool = False,
    rational: bool = False,
    law: bool = False,
    out: Path | None = None,
    rasters: bool = False,
    **keys: Any,
) -> Exact:
    """Survival to the horizon, the chance of one `exit`, a `mean` or a `quantile`, by dynamic programming.

    `curve` adds the survival at every step, `rational` the fractions, and `law` P(T = k) with its quantiles
    and the exits. `out` is a folder for CSV files and, with `rasters`, GeoTIFFs.

    >>> knight = Walk(size=(3, 3), moves="knight", start=(0, 0), steps=2)
    >>> result = exact(knight, curve=True, rational=True)
    >>> result.fraction, result.curve.survival.tolist()
    (Fraction(1, 16), [1.0, 0.25, 0.0625])
    >>> result.position.shape
    (3, 3)
    >>> round(exact(knight, steps=1000).log10_survival, 2)
    -602.06
    """
    call = Call(model, keys, QUESTION, Exact)
    return call.answer(_core.exact(call.request, bool(curve), bool(rational), bool(law)), out, rasters)


def simulate(
    model: Model | Path, *, curve: bool = False, law: bool = False, **keys: Any
) -> Estimate:
    """Survival to the horizon, the chance of one `exit`, a `mean` or a `quantile`, by Monte Carlo, with its interval.

    Give `walkers`, or a `precision` to reach. A rare chance is found by itself. The other keys are `method`,
    `seed`,
    `confidence`, `interval`, `max_steps`, `population`, `replicates`, `guide` and `score`.

    >>> knight = Walk(size=(3, 3), moves="knight", start=(0, 0), steps=2)
    >>> estimate = simulate(knight, walkers=100_000, seed=1)
    >>> estimate.lower < 1 / 16 < estimate.upper, estimate.guarantee
    (True, 'finite-sample')
    """
    call = Call(model, keys, SIMULATION, Estimate)
    return call.answer(_core.simulate(call.request, bool(curve), bool(law)))


def sample(model: Model | Path, *, paths: int | bool = 0, **keys: Any) -> Sample:
    """The lifetimes and exits of single `walkers` (1,000 by default), and the first so many `paths`, or all.

    More walkers only add to a seed's sample. They are not the walkers that simulate() counts.

    >>> knight = Walk(size=(8, 8), moves="knight", start=(0, 0), steps=30)
    >>> walkers = sample(knight, walkers=500, paths=3, seed=1)
    >>> walkers.lifetimes.shape, walkers.paths[0][0].tolist()
    ((500,), [0, 0])
    """
    if not isinstance(paths, int | np.integer) or paths < 0:
        raise InputError(f"paths: expected a whole number from 0 up, or True, but found {paths!r:.60}")
    call = Call(model, keys, {"walkers", "seed"}, Result)
    work = _core.sample(call.request, 2**63 if paths is True else min(int(paths), 2**63))
    return Sample._of(perform(work, **call.running), call.model)


def lifetime(
    model: Model | Path,
    *,
    rational: bool = False,
    only: str | Iterable[str] | None = None,
    maps: bool = False,
    out: Path | None = None,
    rasters: bool = False,
    **keys: Any,
) -> Lifetime:
    """The whole lifetime: its mean, variance, decay rate, exits and maps.

    `only` names what to find, of mean, variance, exits, exit_means, decay, visits and rewards. The maps take a
    second solution when they are first asked for, unless `maps` has them found at once.

    >>> ruin = Walk(size=9, moves=[[1], [-1]], start=[2])
    >>> result = lifetime(ruin, rational=True)
    >>> result.fraction, result.exit_fractions["axis0-high"]
    (Fraction(21, 1), Fraction(3, 10))
    >>> result.lifetime_by_start.round().tolist()
    [9.0, 16.0, 21.0, 24.0, 25.0, 24.0, 21.0, 16.0, 9.0]
    """
    call = Call(model, keys, set(), Lifetime)
    words = only if isinstance(only, Iterable) and not isinstance(only, str) else [only]
    parts = None if only is None else ",".join(map(str, words))
    tables = bool(maps) or "visits" in (parts or "")
    return call.answer(_core.lifetime(call.request, bool(rational), parts, tables), out, rasters)


def column_of(values: Any, key: str) -> Any:
    if isinstance(values, Iterable) and not hasattr(values, "shape"):
        values = list(values)
    array = as_array(values, key)
    if array.size not in array.shape:
        raise InputError(f"{key}: expected a number for each walker, but the array's shape is {array.shape}")
    if array.dtype.kind in "iu":
        array = np.minimum(array, min(2**53, np.iinfo(array.dtype).max))  # far past any horizon, and any count
    return as_floats(array, key).reshape(-1)


@contextlib.contextmanager
def as_table_file(data: Any, kind: str) -> Iterator[Path]:
    if isinstance(data, str | os.PathLike):
        yield data
        return
    if not hasattr(data, "keys") or any(np.ndim(data[key]) != 1 or len(data[key]) == 0 for key in data.keys()):
        raise InputError(f"{kind}: give a file, a DataFrame or a dict of columns")
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, kind)
        with open(path, "w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file)
            writer.writerow(data.keys())
            writer.writerows(itertools.zip_longest(*(data[key] for key in data.keys())))
        yield path


def audit(
    model: Model | Path,
    lifetimes: Any = None,
    *,
    survivors: Any = None,
    estimates: Any = None,
    counts: Any = None,
    column: str | int | None = None,
    status: str | int | None = None,
    out: Path | None = None,
    **keys: Any,
) -> Audit:
    """Tests another simulator's output against the exact answer. The result is true if it passes.

    `lifetimes` is an array with the fatal step of each walker, from 1, and anything past the horizon for a
    survivor. `counts` may say how many walkers have each, as a Counter does. It may also be a CSV file or a
    DataFrame, and so may `survivors` by step or `estimates` by replication; a dict of columns serves for those two.
    Then `column`, `counts` and `status` name columns.

    >>> coin = Walk(size=1, moves=[[0], [1]], start=[0], steps=20)
    >>> lifetimes = np.random.default_rng(1).geometric(0.5, 100_000)
    >>> assert audit(coin, lifetimes)
    >>> audit(coin, lifetimes - 1).passed
    False
    """
    call = Call(model, keys, {"false_alarm_rate", "confidence"}, lambda found, *_: Audit(found))
    kinds = {"lifetimes": lifetimes, "survivors": survivors, "estimates": estimates}
    given = [(kind, data) for kind, data in kinds.items() if data is not None]
    if len(given) != 1:
        raise InputError("audit needs one of lifetimes, survivors and estimates")
    kind, data = given[0]
    if isinstance(data, str | os.PathLike) or kind != "lifetimes" or len(getattr(data, "columns", ())) > 1:
        names = (None if name is None else str(name) for name in (column, counts, status))
        with as_table_file(data, kind) as path:
            return call.answer(_core.audit_file(call.request, kind, path, next(names), next(names), next(names)), out)
    if column is not None or status is not None:
        raise InputError("column and status are for a file or a DataFrame, not for one array")
    if isinstance(lifetimes, Sample):
        lifetimes = lifetimes.lifetimes
    elif isinstance(lifetimes, Mapping) and counts is None:
        counts = lifetimes.values()
    walkers = np.empty(0) if counts is None else column_of(counts, "counts")
    if counts is not None and walkers.size == 0:
        raise InputError("counts: there are none; give one for each lifetime")
    return call.answer(_core.audit(call.request, column_of(lifetimes, "lifetimes"), walkers), out)


def experiment_result(found: _core.Answer, *_: object) -> Result:
    fields = json.loads(found.json)
    result = (Validation if "checks" in fields else Run if "points" in fields else Result)(found)
    result._parsed = fields
    return result


def run_experiment(
    command: Callable[[_core.Request, str | None, bool], _core.Work[_core.Answer]],
    call: Call[Result],
    out: Path | None,
    shard: str | tuple[int, int] | None,
    fresh: bool,
) -> Any:
    typed = "/".join(map(str, shard)) if isinstance(shard, tuple) else str(shard)
    work = command(call.request, None if shard is None else typed, bool(fresh))
    if out is not None:
        return call.answer(work, out)
    if shard is not None:
        raise InputError("shard needs a folder to keep its work in: out")
    with tempfile.TemporaryDirectory(prefix="sojourn-", ignore_cleanup_errors=True) as folder:
        return call.answer(work, folder)


def run(
    model: Model | Path,
    *,
    sweep: Mapping[str, Any] | None = None,
    title: str | None = None,
    max_operations: float | None = None,
    out: Path | None = None,
    shard: str | tuple[int, int] | None = None,
    fresh: bool = False,
    guides_from: Path | None = None,
    **keys: Any,
) -> Run:
    """An experiment: at each point of a sweep, an estimate beside the exact answer, with a report.

    `sweep` maps keys to the values to try. With `out`, the files go to that folder, and work that is there
    is reused; without it nothing is kept. A `shard` such as (2, 8) gives only a record of itself, for merge().
    `guides_from` is another shard's folder, whose fitted guides are not fitted again.

    >>> knight = Walk(size=(8, 8), moves="knight", start=(0, 0))
    >>> result = run(knight, sweep={"steps": [2, 4]}, walkers=10_000)
    >>> [(point.parameters["steps"], point.covered) for point in result.points]
    [(2, True), (4, True)]
    """
    call = Call(as_model(model)._with_tables(title, sweep, max_operations), keys, SIMULATION, experiment_result)
    folder = None if guides_from is None else as_path(guides_from, "guides_from")

    def command(request: _core.Request, share: str | None, discard: bool) -> _core.Work[_core.Answer]:
        return _core.run(request, share, discard, folder)

    return cast(Run, run_experiment(command, call, out, shard, fresh))


def validate(
    model: Model | Path,
    *,
    sweep: Mapping[str, Any] | None = None,
    title: str | None = None,
    max_operations: float | None = None,
    out: Path | None = None,
    shard: str | tuple[int, int] | None = None,
    fresh: bool = False,
    **keys: Any,
) -> Validation:
    """Tests the estimators and their intervals against the exact answers. The result is true if they pass.

    It takes the keywords of run(), `replications` and `false_alarm_rate`.

    >>> knight = Walk(size=(8, 8), moves="knight", start=(0, 0), steps=3)
    >>> validate(knight, walkers=1000).passed
    True
    """
    own = SIMULATION | keywords_of("validate")
    call = Call(as_model(model)._with_tables(title, sweep, max_operations), keys, own, experiment_result)
    return cast(Validation, run_experiment(_core.validate, call, out, shard, fresh))


def merge(shards: Iterable[Path], *, out: Path, fresh: bool = False, **running: Any) -> Result:
    """Joins the folders of an experiment's shards. It gives a Run or a Validation."""
    check_keywords(running, RUNNING)
    folders = [shards] if isinstance(shards, str | os.PathLike) else list(shards)
    return answer_of(
        _core.merge([as_path(folder, "shards") for folder in folders], bool(fresh)), experiment_result, running, out
    )


def report(folder: Path, **running: Any) -> Result:
    """Redraws a folder's reports without simulating. It gives its Run, or else its Validation."""
    check_keywords(running, RUNNING)
    return answer_of(_core.report(), experiment_result, running, folder)
