"""Seeded maps for the benchmarks."""

import random
import struct
import zlib
from pathlib import Path


def scattered(rows, columns, walls, traps, seed=1):
    """Rows of bytes: a share of # and ~ among the dots, walled all round, with a free center."""
    cuts = round(256 * walls), round(256 * (walls + traps))
    tiles = b"#" * cuts[0] + b"~" * (cuts[1] - cuts[0]) + b"." * (256 - cuts[1])
    generator = random.Random(seed)
    grid = [bytearray(generator.randbytes(columns).translate(tiles)) for _ in range(rows)]
    if walls:
        grid[0][:] = grid[-1][:] = b"#" * columns
        for line in grid:
            line[0] = line[-1] = ord("#")
    grid[rows // 2][columns // 2] = ord(".")
    return grid


def as_text(grid):
    return b"\n".join(grid) + b"\n"


def write_rooms(folder: Path) -> Path:
    path = folder / "rooms.txt"
    path.write_bytes(as_text(scattered(201, 201, walls=0.2, traps=0.05)))
    return path


def greys(line):
    return line.translate(bytes.maketrans(b"#~.", b"\x00\xff\xff"))


def as_pgm(grid):
    return b"P5 %d %d 255\n" % (len(grid[0]), len(grid)) + b"".join(map(greys, grid))


def as_png(grid):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    head = struct.pack(">IIBBBBB", len(grid[0]), len(grid), 8, 0, 0, 0, 0)
    pixels = zlib.compress(b"".join(b"\0" + greys(line) for line in grid), 1)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR" + head) + chunk(b"IDAT" + pixels) + chunk(b"IEND")


def as_numbers(grid, separator, wall, trap, free):
    def numbers(line):
        line = line.replace(b".", b"f").replace(b"#", wall + separator)
        return line.replace(b"~", trap + separator).replace(b"f", free + separator)[:-1]

    return b"\n".join(map(numbers, grid)) + b"\n"


def as_csv(grid):
    return as_numbers(grid, b",", b"0", b"1", b"1")


def as_kill_grid(grid):
    head = b"ncols %d\nnrows %d\nNODATA_value -9999\n" % (len(grid[0]), len(grid))
    return head + as_numbers(grid, b" ", b"-9999", b"0.05", b"0")
