"""The walks on which only simulation works, and the paths that gain least from vectors and threads."""

import math
import os
import sys
from collections.abc import Sequence
from pathlib import Path

import inputs
from measure import KNIGHT, LEGEND, Bench, Timing, baseline, header, require_agreement, row, time_once, time_together

POLYA = "--bounds=-inf:inf,-inf:inf,-inf:inf --moves nearest --start 0,0,0 --traps '[{cells = [[0, 0, 0]]}]'"
BOX = "--size 60001x60001 --moves nearest --start center"
RELEASE = "release 0.2.0"
LEAPERS = 100_000


def released(bench: Bench, arguments: str) -> Sequence[str | Path] | None:
    """The command for the program of the release, which bench/run builds if it can."""
    program = os.environ.get("SOJOURN_RELEASED")
    return [program, *bench.sojourn(arguments)[1:]] if program else None


def report(work: str, against: str, ours: str, ratio: float | None) -> None:
    row(work, against, ours, "not run" if ratio is None else f"{ratio:,.0f}" if ratio >= 100 else f"{ratio:.3g}")


def leap(bench: Bench, walk: str, steps: float) -> Sequence[str | Path]:
    return bench.sojourn(f"simulate {walk} --steps {steps} --method leap --walkers {LEAPERS} --confidence 0.999")


def leaps(bench: Bench) -> None:
    for name, walk, truth in [("no return in three dimensions", POLYA, 0.6594717),
                              ("a box of 60001x60001", BOX, 0.4105194877)]:
        commands = [leap(bench, walk, steps) for steps in (1e8, 1e9, 1e10)]
        # Plain sampling needs whole blocks of walkers to fill its vectors, so it gets a shorter horizon.
        plain = released(bench, f"simulate {walk} --steps 1e6 --walkers 2048")
        shorter, ours, longer, *theirs = time_together(min(bench.repeats, 3), *commands, *[plain] * bool(plain))
        if not ours.json["lower"] <= truth <= ours.json["upper"]:
            sys.exit(f"{name}: Sojourn gives {ours.json['survival']}, but the truth is {truth}")
        report(f"`leap`, {name}, 1e9 steps", f"`plain` of {RELEASE}", per_walker(ours),
               step_time(theirs[0]) / step_time(ours) if theirs else None)
        for steps, run in [("1e10", longer), ("1e8", shorter)]:
            report(f"the same, time at {steps} steps", "1e9 steps", per_walker(run), run.seconds / ours.seconds)


def per_walker(run: Timing) -> str:
    return f"{run.seconds / LEAPERS * 1e6:.0f} µs a walker"


def step_time(run: Timing) -> float:
    return float(run.seconds / run.json["walker_steps"])


def splitting(bench: Bench, name: str, walk: str, population: int) -> None:
    """The time to a given error is in proportion to the time of a run, times its squared relative error."""
    command = f"simulate {walk} --method splitting --population {population} --replicates"
    ours = time_once(bench.sojourn(f"{command} 1000"))
    ratio = None
    if earlier := released(bench, f"{command} 200"):
        theirs = time_once(earlier)
        errors = [run.json["relative_standard_error"] for run in (ours, theirs)]
        logs = [run.json["log10_survival"] for run in (ours, theirs)]
        if abs(logs[0] - logs[1]) * math.log(10) > 6 * math.hypot(*errors):
            sys.exit(f"{name}: Sojourn gives {logs[0]}, but {RELEASE} {logs[1]}")
        ratio = theirs.seconds * errors[1] ** 2 / (ours.seconds * errors[0] ** 2)
    report(f"splitting, {name}; time to a given error", RELEASE, f"{step_time(ours) * 1e9:.1f} ns a step", ratio)


def against_loop(bench: Bench, name: str, against: str, command: Sequence[str | Path], loop: Sequence[str | Path],
                 walkers: int) -> None:
    theirs, ours = time_together(bench.repeats, loop, command)
    require_agreement(name, ours.json["survival"], float(theirs.output), [ours.json["walkers"], walkers])
    report(name, against, f"{step_time(ours) * 1e9:.2g} ns a step",
           theirs.seconds / walkers * ours.json["walkers"] / ours.seconds)


def slow_paths(bench: Bench) -> None:
    header("work", "against", "Sojourn", "ratio")
    leaps(bench)
    splitting(bench, "300x300 knight from a corner, 10,000 steps",
              "--size 300x300 --moves knight --start 0,0 --steps 10000", 128)
    splitting(bench, "self-avoiding in the plane, 1,000 steps",
              "--bounds=-inf:inf,-inf:inf --moves nearest --start 0,0 --self-avoiding true --steps 1000", 500)
    rooms = inputs.write_rooms(bench.folder)
    on_map = f"simulate --map {rooms} {LEGEND} --moves nearest --start center --steps 500 --walkers 1.2e7"
    against_loop(bench, "201x201 map with walls and soft traps", "Boost.Random loop", bench.sojourn(on_map),
                 baseline("loops", "map", 600_000, 500, rooms), 600_000)
    if time_once(bench.sojourn(f"exact {KNIGHT}")).json["run"]["kernel"].startswith("avx"):
        against_loop(bench, "25x25 knight with `--kernel avx2`", "`walk.cpp`",
                     bench.sojourn(f"simulate {KNIGHT} --walkers 5e8", kernel="avx2"),
                     baseline("walk", 25, 100, 12, 12, 15_000_000), 15_000_000)
    exact = "exact --size 1200x1000 --moves knight --start 100,300 --steps 1000"
    one, two, twice = time_together(5 * bench.repeats, *bench.on_one_and_two(exact))
    report("`exact`, 1200x1000, two threads", "one thread", f"{two.seconds:.3f} s", one.seconds / two.seconds)
    report("the same as two processes", "one thread", "", 2 * one.seconds / twice.seconds)
