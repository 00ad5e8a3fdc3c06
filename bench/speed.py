"""Sojourn beside the baselines and the peers, on one thread."""

import sys

import inputs
from measure import KNIGHT, LEGEND, baseline, header, require_agreement, row, time_once, time_together


def report(name, against, ratio, one, two, peers=("", "")):
    threads, processes = two
    row(name, against, f"{one.seconds:.2f} s", times(ratio), f"{one.seconds / threads.seconds:.2f}",
        f"{2 * one.seconds / processes.seconds:.2f}", *peers)


def times(ratio):
    return "not run" if ratio is None else f"{ratio:.1f}"


def peer_seconds(bench, one, *arguments, walkers=()):
    """The peer's own count of its time, which leaves out start-up and compiling. It is run once."""
    if not bench.python:
        return None
    found = time_once(bench.peer(*arguments)).json
    require_agreement(arguments[0], one.json["survival"], found["survival"], walkers)
    return found["seconds"]


def walks(bench):
    """Returns the knight's walkers a second in the baseline, and its steps for each walker."""
    rooms = inputs.write_rooms(bench.folder)
    quarter = "--bounds 0:inf,0:inf --moves nearest --weights 3,2,3,3 --start 10,10"
    nearest = "--moves nearest --start center"
    # The baseline gets fewer walkers, so that each process runs for a second or two.
    for name, flags, ours, theirs, loop in [
        ("knight, 25x25, 100 steps", KNIGHT, 1e9, 1.5e7, lambda n: baseline("walk", 25, 100, 12, 12, n)),
        ("the same with `kill = 0.001`", f"{KNIGHT} --kill 0.001", 5e8, 5e6, lambda n: baseline("loops", "kill", n, 100)),
        ("201x201 map with walls and soft traps, 500 steps",
         f"--map {rooms} {LEGEND} {nearest} --steps 500", 8e6, 6e5,
         lambda n: baseline("loops", "map", n, 500, rooms)),
        ("weighted quarter plane, 500 steps", f"{quarter} --steps 500", 4e7, 4e5,
         lambda n: baseline("loops", "quarter", n, 500)),
        ("21x21x21 box, 300 steps", f"--size 21x21x21 {nearest} --steps 300", 8e7, 2e6,
         lambda n: baseline("loops", "box3", n, 300)),
        ("8 axes of 32, 1000 steps", f"--size {'x'.join(['32'] * 8)} {nearest} --steps 1000", 2e7, 6e5,
         lambda n: baseline("loops", "box8", n, 1000)),
    ]:
        command = f"simulate --method plain {flags} --walkers {ours:.0f}"
        plain, one, *two = time_together(bench.repeats, loop(int(theirs)), *bench.on_one_and_two(command))
        require_agreement(name, one.json["survival"], float(plain.output), [ours, theirs])
        scale = ours / theirs / one.seconds
        peers = ("", "")
        if flags == KNIGHT:
            knight = theirs / plain.seconds, one.json["walker_steps"] / ours
            numba = peer_seconds(bench, one, "walk", int(theirs), walkers=[ours, theirs])
            peers = (times(numba and numba * scale), "")
        report(f"{name}, {ours:.0e} walkers", "`walk.cpp`" if flags == KNIGHT else "Boost.Random loop",
               plain.seconds * scale, one, two, peers)
    return knight


def sparse_start(bench):
    command = "exact --size 1200x1000 --moves knight --start 100,300 --steps 1000"
    plain, one, *two = time_together(
        bench.repeats, baseline("dp", 1200, 1000, 1000, 100, 300), *bench.on_one_and_two(command))
    require_agreement("exact", one.json["survival"], float(plain.output), [])
    peers = [peer_seconds(bench, one, kind, "knight") for kind in ["stencil", "sparse"]]
    report("exact knight, 1200x1000, 1000 steps", "`dp.cpp`", plain.seconds / one.seconds, one, two,
           [times(seconds and seconds / one.seconds) for seconds in peers])


def dense(bench):
    name = "exact knight, 4000x3000 with 2% traps, uniform start, 200 steps"
    board = bench.folder / "dense.txt"
    board.write_bytes(inputs.as_text(inputs.scattered(4000, 3000, walls=0, traps=0.02)).replace(b"~", b"X"))
    ours = bench.on_one_and_two(f"exact --map {board} --moves knight --start uniform --steps 200")
    if not bench.python:
        one, *two = time_together(bench.repeats, *ours)
        report(name, "Numba stencil", None, one, two)
        return
    numba, one, *two = time_together(bench.repeats, bench.peer("stencil", board), *ours, own_clock=[0])
    require_agreement(name, one.json["survival"], numba.json["survival"], [])
    ratio = numba.seconds / one.seconds
    report(name, "Numba stencil", ratio, one, two,
           [times(ratio), times(peer_seconds(bench, one, "sparse", board) / one.seconds)])


def splitting(bench):
    population, ours, theirs = 2000, 192, 24
    command = ("simulate --size 8x8 --moves knight --start 0,0 --steps 1000 --method splitting "
               f"--population {population} --replicates {ours}")
    plain, one, *two = time_together(
        bench.repeats, baseline("splitting", 8, 1000, population, theirs), *bench.on_one_and_two(command))
    spread = 0.003  # the baseline's, whose guide is far coarser than a table
    if abs(10 ** (float(plain.output) - one.json["log10_survival"]) - 1) > 6 * spread:
        sys.exit(f"splitting: Sojourn gives {one.json['log10_survival']}, but the baseline gives {plain.output}")
    report(f"guided splitting, 8x8 knight, 1000 steps, {ours} x {population} walkers", "scalar splitting",
           plain.seconds / one.seconds * ours / theirs, one, two)


def speed(bench):
    header("work", "baseline", "Sojourn", "ratio", "two threads", "two processes", "to Numba", "to SciPy")
    walkers_a_second, steps_each = walks(bench)
    sparse_start(bench)
    dense(bench)
    splitting(bench)
    bits = 400_000_000_000
    (generator,) = time_together(bench.repeats, baseline("bits", bits))
    ceiling = bits / generator.seconds / steps_each / walkers_a_second
    print(f"\nCeiling: vector SFC64 alone gives {bits / generator.seconds:.2g} bits a second. For the knight"
          f" that is {ceiling / 3:.0f} times the baseline at 3 bits a step, and {ceiling / 4:.0f} at Sojourn's 4.")
