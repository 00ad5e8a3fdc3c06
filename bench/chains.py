"""Markov chains: loading, the exact solver beside SciPy, and plain simulation beside Boost.Random."""

import random
from collections.abc import Callable
from pathlib import Path

from measure import Bench, baseline, header, require_agreement, row, time_together

DEGREE = 8


def write_chain(file: Path, states: int, target: Callable[[int, int], int], name: str = "{}") -> Path:
    """Weights have six digits. In one state of 50, an edge leads to the exit, a state without edges."""
    generator = random.Random(1)
    names = [name.format(state) for state in range(states + 1)]
    with file.open("w") as out:
        for state in range(states):
            targets = [target(state, edge) for edge in range(DEGREE)]
            if state % 50 == 49:
                targets[0] = states
            out.write("".join(f"{names[state]} {names[to]} {0.1 + generator.random():.6f}\n" for to in targets))
    return file


def at_random(states: int) -> Callable[[int, int], int]:
    generator = random.Random(2)
    return lambda _state, _edge: generator.randrange(states)


def on_torus(side: int) -> Callable[[int, int], int]:
    moves = [(down, across) for down in (-1, 0, 1) for across in (-1, 0, 1) if down or across]

    def target(state: int, edge: int) -> int:
        return (state // side + moves[edge][0]) % side * side + (state + moves[edge][1]) % side

    return target


def solver(bench: Bench, name: str, file: Path) -> None:
    """SciPy's time is that of its products alone. Ours is given with and without reading the file."""
    steps = 500
    commands = [bench.sojourn(f"exact --edges {file} --start uniform --steps {count}") for count in (steps, 1)]
    if not bench.python:
        whole, _ = time_together(bench.repeats, *commands)
        row(name, "SciPy's CSR product", f"{whole.seconds:.2f} s", "not run", "")
        return
    scipy, whole, setup = time_together(bench.repeats, bench.peer("chain", file, steps), *commands, own_clock=[0])
    require_agreement(name, whole.json["survival"], scipy.json["survival"], [])
    row(f"{name}, {steps} steps", "SciPy's CSR product", f"{whole.seconds:.2f} s",
        f"{scipy.seconds / whole.seconds:.1f}", f"{scipy.seconds / (whole.seconds - setup.seconds):.1f}")


def write_game(file: Path) -> Path:
    """A die moves the player on, unless it would pass the last square. Twenty squares send them elsewhere."""
    generator = random.Random(3)
    squares = generator.sample(range(1, 100), 40)
    jumps = dict(zip(squares[:20], squares[20:], strict=True))
    file.write_text("".join(f"{square} {jumps.get(to, to) if to <= 100 else square} 1\n"
                            for square in range(100) for to in range(square + 1, square + 7)))
    return file


def walkers(bench: Bench, name: str, file: Path, steps: int, ours: int) -> None:
    theirs = ours // 20
    plain, one = time_together(bench.repeats, baseline("chain", file, theirs, steps),
                               bench.sojourn(f"simulate --method plain --edges {file} --start 0 --steps {steps} --walkers {ours}"))
    require_agreement(name, one.json["survival"], float(plain.output), [ours, theirs])
    row(f"plain, {name}, {steps} steps, {ours:.0e} walkers", "Boost.Random loop",
        f"{one.seconds:.2f} s", f"{plain.seconds / one.seconds * ours / theirs:.1f}", "")


def chains(bench: Bench) -> None:
    file = bench.folder / "edges.txt"
    header("chain, 8 edges a state", "baseline", "Sojourn", "ratio", "without reading")
    solver(bench, "exact, 1e6 states, random edges", write_chain(file, 10**6, at_random(10**6)))
    solver(bench, "exact, 1e6 states, a torus", write_chain(file, 10**6, on_torus(1000)))

    walkers(bench, "1e4 states, random edges", write_chain(file, 10**4, at_random(10**4)), 200, 5_000_000)
    walkers(bench, "a board game of 100 squares", write_game(file), 100, 30_000_000)

    header("1e7 random edges", "file", "`show`", "memory", "`exact`, 10 steps", "memory")
    for kind, name in [("numbered states", "{}"), ("named states", "state-{}")]:
        write_chain(file, 1_250_000, at_random(1_250_000), name)
        keys = f"--edges {file} --start {name.format(0)} --steps 10"
        runs = time_together(bench.repeats, bench.sojourn(f"show {keys}"), bench.sojourn(f"exact {keys}"))
        row(kind, f"{file.stat().st_size / 1e6:.0f} MB",
            *(cell for run in runs for cell in (f"{run.seconds:.2f} s", f"{run.megabytes:.0f} MB")))
