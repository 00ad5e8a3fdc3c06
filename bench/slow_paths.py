"""The walks on which only simulation works, and the paths that gain least from vectors and threads."""

import sys
from collections.abc import Sequence
from pathlib import Path

from measure import Bench, Timing, baseline, header, require_agreement, row, time_together

POLYA = "--bounds=-inf:inf,-inf:inf,-inf:inf --moves nearest --start 0,0,0 --traps '[{cells = [[0, 0, 0]]}]'"
BOX = "--size 60001x60001 --moves nearest --start center"
LEAPERS = 100_000


def report(work: str, against: str, ours: str, ratio: float) -> None:
    row(work, against, ours, f"{ratio:,.0f}" if ratio >= 100 else f"{ratio:.3g}")


def leap(bench: Bench, walk: str, steps: float) -> Sequence[str | Path]:
    return bench.sojourn(f"simulate {walk} --steps {steps} --method leap --walkers {LEAPERS} --confidence 0.999")


def leaps(bench: Bench) -> None:
    for name, walk, truth in [("no return in three dimensions", POLYA, 0.6594717),
                              ("a box of 60001x60001", BOX, 0.4105194877)]:
        commands = [leap(bench, walk, steps) for steps in (1e8, 1e9, 1e10)]
        # Plain sampling needs whole blocks of walkers to fill its vectors, so it gets a shorter horizon.
        plain = bench.sojourn(f"simulate --method plain {walk} --steps 1e6 --walkers 2048")
        shorter, ours, longer, theirs = time_together(min(bench.repeats, 3), *commands, plain)
        if not ours.json["lower"] <= truth <= ours.json["upper"]:
            sys.exit(f"{name}: Sojourn gives {ours.json['survival']}, but the truth is {truth}")
        report(f"`leap`, {name}, 1e9 steps", "`plain`", per_walker(ours), step_time(theirs) / step_time(ours))
        for steps, run in [("1e10", longer), ("1e8", shorter)]:
            report(f"the same, time at {steps} steps", "1e9 steps", per_walker(run), run.seconds / ours.seconds)


def per_walker(run: Timing) -> str:
    return f"{run.seconds / LEAPERS * 1e6:.0f} µs a walker"


def step_time(run: Timing) -> float:
    return float(run.seconds / run.json["walker_steps"])


def weighted(bench: Bench, name: str, walk: str, options: str) -> None:
    """The whole process, with the learning of any guide, beside plain walkers on the same walk."""
    ours, plain = time_together(bench.repeats, bench.sojourn(f"simulate --method plain {walk} {options}"),
                                bench.sojourn(f"simulate {walk} --method plain --walkers 1e12 --max-steps 2e8"))
    step = step_time(ours)
    report(name, "the time of a plain step", f"{step * 1e9:.1f} ns a step", step / step_time(plain))


def own_steps(bench: Bench) -> None:
    for name, model, walkers in [("a persistent walk", "persistent", 6 * 10**6),
                                 ("a Gaussian walk", "gaussian", 10**7)]:
        commands = (baseline("own", model, way, walkers) for way in ["loop", "sojourn"])
        theirs, ours = time_together(bench.repeats, *commands)
        require_agreement(name, float(ours.output), float(theirs.output), [walkers, walkers])
        report(f"a user's `step`: {name}", "the same in a loop with `mt19937_64`",
               f"{ours.seconds / walkers * 1e9:.0f} ns a walker", theirs.seconds / ours.seconds)


def slow_paths(bench: Bench) -> None:
    header("work", "against", "Sojourn", "ratio")
    own_steps(bench)
    leaps(bench)
    weighted(bench, "a guide from a table: 8x8 knight with `kill` by a formula, 100 steps",
             "--size 8x8 --moves knight --start 0,0 --steps 100 --kill x0/100", "--method importance --walkers 1e6")
    weighted(bench, "splitting, 300x300 knight from a corner, 10,000 steps",
             "--size 300x300 --moves knight --start 0,0 --steps 10000",
             "--method splitting --population 128 --replicates 100")
    weighted(bench, "splitting, self-avoiding in the plane, 1,000 steps",
             "--bounds=-inf:inf,-inf:inf --moves nearest --start 0,0 --self-avoiding true --steps 1000",
             "--method splitting --population 500 --replicates 50")
