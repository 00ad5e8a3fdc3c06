"""Lifetimes by elimination, beside SciPy's sparse LU."""

import random
import shutil

from measure import Bench, header, row, time_once, time_together
from varying import write_layers


def compare(bench: Bench, name: str, keys: str, *peer: object) -> None:
    """SciPy's time is that of its factorisation and solve alone. Ours is the whole process."""
    arguments = f"lifetime {keys} --only mean"
    commands = [bench.sojourn(arguments), bench.sojourn(arguments, 2)]
    if bench.python:
        scipy, one, two = time_together(bench.repeats, bench.peer(*peer), *commands, own_clock=[0])
        if abs(one.json["mean_lifetime"] / scipy.json["mean"] - 1) > 1e-8:
            raise SystemExit(f"{name}: Sojourn gives {one.json['mean_lifetime']}, but SciPy gives {scipy.json['mean']}")
        theirs = [f"{scipy.seconds:.1f} s, {scipy.megabytes:.0f} MB", f"{scipy.seconds / one.seconds:.1f}"]
    else:
        one, two = time_together(bench.repeats, *commands)
        theirs = ["not run", ""]
    row(name, f"{one.seconds:.1f} s, {one.megabytes:.0f} MB", *theirs, f"{one.seconds / two.seconds:.2f}")


def lifetimes(bench: Bench) -> None:
    header("mean lifetime", "Sojourn", "`splu`", "ratio", "two threads")
    compare(bench, "1000x1000, nearest moves", "--size 1000x1000 --moves nearest --start 500,500", "lu-board", 1000)
    keys = write_layers(bench.folder, 1000, random.Random(1))
    compare(bench, "1000x1000 landscape, 8 directions", f"{keys} --start uniform", "lu-landscape", bench.folder, 1000)

    keys = write_layers(bench.folder, 2000, random.Random(1))
    out = bench.folder / "maps"
    maps = time_once(bench.sojourn(f"lifetime {keys} --start uniform --only mean,exits,visits --out {out} --rasters", 2))
    shutil.rmtree(out)
    print(f"\nAll maps of a 2000x2000 landscape, on two threads: {maps.seconds:.0f} s, {maps.megabytes:.0f} MB")
