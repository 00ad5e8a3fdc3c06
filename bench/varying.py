"""Rules that vary from cell to cell: landscapes beside SciPy, and formulas beside Boost.Random."""

import array
import random
import struct
from collections.abc import Callable
from pathlib import Path

from measure import Bench, baseline, header, require_agreement, row, time_together

SIDE = 2000
QUEUE = ("""--bounds 0:14,0:14 --moves '1,0;-1,1;0,-1' --weights '{},2 * min(x0, 2),if(x1 > 0, 3.5, 0)' """
         """--traps '[{{where = "x0 + x1 >= 14"}}, {{cells = [[0, 0]]}}]' --start 1,0""")
BARRIER = ("--size 50,1000,1000,1000 --moves nearest --boundary block,wrap,wrap,wrap --start 2,0,0,0 "
           "--kill 'if(x0 < 8, 0.003, if(x0 < 30, 0.03, 0))'")
SWIRL = ("""--bounds=-inf:inf,-inf:inf,-inf:inf --moves nearest --start 0,0,0 """
         """--weights '1,1 + x0 % 3,1,1,1 + abs(x2) / 50,1' --traps '[{where = "x0^2 + x2^2 > 400"}]'""")


def write_raster(file: Path, side: int, value: Callable[[], float]) -> Path:
    """A TIFF of 32-bit floats in one strip. Its values begin at byte 8."""
    data = array.array("f", (value() for _ in range(side * side))).tobytes()
    tags = {256: side, 257: side, 258: 32, 259: 1, 262: 1, 273: 8, 278: side, 279: len(data), 339: 3}
    entries = b"".join(struct.pack("<HHII", tag, 4, 1, number) for tag, number in tags.items())
    file.write_bytes(struct.pack("<2sHI", b"II", 42, 8 + len(data)) + data + struct.pack("<H", len(tags)) + entries + bytes(4))
    return file


def write_layers(folder: Path, side: int, generator: random.Random) -> str:
    """Returns the flags that name them."""
    layers = {"resistance": lambda: 1 + 99 * generator.random() ** 4,
              "mortality": lambda: 0.01 * generator.random(),
              "fidelity": lambda: 0.9 * generator.random()}
    return " ".join(f"--{name} {write_raster(folder / f'{name}.tif', side, value)}" for name, value in layers.items())


def landscape(bench: Bench) -> None:
    """SciPy's time is that of its products alone. Ours is the whole process."""
    keys = write_layers(bench.folder, SIDE, random.Random(1)) + " --start uniform --steps 200"
    name = f"exact, {SIDE}x{SIDE} landscape, 8 directions, 200 steps"
    commands = [bench.sojourn(f"exact {keys}"), bench.sojourn(f"exact {keys}", 2)]
    if bench.python:
        scipy, one, two = time_together(bench.repeats, bench.peer("landscape", bench.folder, 200), *commands, own_clock=[0])
        require_agreement(name, one.json["survival"], scipy.json["survival"], [])
        ratio = f"{scipy.seconds / one.seconds:.1f}"
    else:
        one, two = time_together(bench.repeats, *commands)
        ratio = "not run"
    row(name, "SciPy's CSR product", f"{one.seconds:.2f} s", f"{one.megabytes:.0f} MB", ratio, f"{one.seconds / two.seconds:.2f}")


def formulas(bench: Bench, name: str, loop: str, keys: str, steps: int, ours: int, theirs: int) -> None:
    arguments = f"simulate --method plain {keys} --steps {steps} --walkers {ours}"
    plain, one, two = time_together(bench.repeats, baseline("loops", loop, theirs, steps),
                                    bench.sojourn(arguments), bench.sojourn(arguments, 2))
    require_agreement(name, one.json["survival"], float(plain.output), [ours, theirs])
    row(f"{name}, {steps} steps, {ours:.0e} walkers", "Boost.Random loop", f"{one.seconds:.2f} s", f"{one.megabytes:.0f} MB",
        f"{plain.seconds / one.seconds * ours / theirs:.1f}", f"{one.seconds / two.seconds:.2f}")


def varying(bench: Bench) -> None:
    header("rules that vary", "baseline", "Sojourn", "memory", "ratio", "two threads")
    landscape(bench)
    formulas(bench, "queue with two servers", "queue", QUEUE.format(1), 25, 10**8, 2 * 10**7)
    formulas(bench, "the same, three times as busy", "busy", QUEUE.format(3), 200, 3 * 10**7, 5 * 10**6)
    formulas(bench, "`kill` by a formula on 5e10 cells", "barrier", BARRIER, 300, 2 * 10**6, 10**6)
    formulas(bench, "weights and a trap by formulas, unbounded in 3-D", "swirl", SWIRL, 1000, 5 * 10**5, 2 * 10**5)
