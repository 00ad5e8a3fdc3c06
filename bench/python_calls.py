"""What a call costs from Python beyond its cost in C++. As a script, it times Python's side."""

import json
import statistics
import timeit
from collections.abc import Callable

from measure import ROOT, Bench, baseline, header, row, time_once

SIDE = 2000


def median_seconds(repeats: int, work: Callable[[], object]) -> float:
    return statistics.median(timeit.repeat(work, number=1, repeat=repeats))


def time_python() -> dict[str, float]:
    """The work of baselines/calls.cpp."""
    import numpy as np

    import sojourn

    def build() -> sojourn.Walk:
        return sojourn.Walk(size=(8, 8), moves="knight", start=(0, 0), steps=30)

    def take_in() -> sojourn.Landscape:
        return sojourn.Landscape(resistance=resistance, mortality=0.01, start="uniform", steps=1)

    def give_back() -> object:
        solved._arrays.clear()
        return solved.position

    knight = build()
    resistance = 1 + np.arange(SIDE * SIDE).reshape(SIDE, SIDE) % 1009 / 8
    solved = sojourn.exact(take_in(), progress=False)
    give_back()  # the first time has the solver's work in it
    return {
        "exact": median_seconds(2001, lambda: sojourn.exact(knight, threads=1).survival),
        "simulate": median_seconds(
            2001, lambda: sojourn.simulate(knight, method="plain", walkers=10_000, threads=1, quiet=True).upper
        ),
        "build and exact": median_seconds(2001, lambda: sojourn.exact(build(), threads=1).survival),
        "array in": median_seconds(7, take_in),
        "array out": median_seconds(7, give_back),
    }


def python(bench: Bench) -> None:
    commands = baseline("calls"), [ROOT / "scripts" / "python", "-B", __file__]
    runs = [[time_once(command).json for command in commands] for _ in range(bench.repeats)]
    header("work", "in C++", "more from Python")
    for name in runs[0][0]:
        cpp, ours = (statistics.median(run[side][name] for run in runs) for side in (0, 1))
        unit, scale = ("ms", 1e3) if "array" in name else ("µs", 1e6)
        label = f"{name}, {SIDE}x{SIDE}" if "array" in name else f"{name}, 8x8 knight"
        row(label, f"{cpp * scale:.0f} {unit}", f"{(ours - cpp) * scale:.0f} {unit}")


if __name__ == "__main__":
    print(json.dumps(time_python()))
