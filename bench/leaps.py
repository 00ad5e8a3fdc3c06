"""Leaps, beside plain sampling of the same walk."""

from measure import Bench, header, row, time_together

POLYA = "--bounds=-inf:inf,-inf:inf,-inf:inf --moves nearest --start 0,0,0 --traps '[{cells = [[0, 0, 0]]}]'"
WALKERS = 100_000
# Plain sampling needs whole blocks of walkers to fill its vectors, so it gets a shorter horizon.
PLAIN_WALKERS, PLAIN_STEPS = 2048, 1e6


def box(side: int) -> str:
    return f"--size {side}x{side} --moves nearest --start center"


def leaps(bench: Bench) -> None:
    header("1e9 steps", "a walker", "ratio to `plain`", "against 1e8 steps", "truth inside")
    for name, walk, shorter, truth in [
        ("no return in three dimensions", POLYA, POLYA, 0.6594717),
        ("a box of 60001x60001", box(60001), box(60001), 0.4105194877),
        ("the same, against a box of a tenth the area", box(60001), box(18975), 0.4105194877),
    ]:
        leap = f"--method leap --walkers {WALKERS} --confidence 0.999"
        plain, long, short = time_together(
            min(bench.repeats, 3),
            bench.sojourn(f"simulate {walk} --steps {PLAIN_STEPS} --walkers {PLAIN_WALKERS}"),
            bench.sojourn(f"simulate {walk} --steps 1e9 {leap}"),
            bench.sojourn(f"simulate {shorter} --steps 1e8 {leap}"),
        )
        plain_per_step = plain.seconds / plain.json["walker_steps"]
        row(
            name,
            f"{long.seconds / WALKERS * 1e6:.0f} µs",
            f"{plain_per_step * long.json['walker_steps'] / long.seconds:,.0f}",
            f"{long.seconds / short.seconds:.1f}",
            "yes" if long.json["lower"] <= truth <= long.json["upper"] else "no",
        )
