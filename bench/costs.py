"""What each kind of question costs in time and memory."""

import inputs
from measure import KNIGHT, LEGEND, header, row, time_once, time_together


def scaling(bench):
    knight = "--moves knight --start"
    header("ten times the", "from", "time", "then", "factor", "memory", "then")
    for what, name, command, small, large in [
        ("walkers", "simulate, the 25x25 knight, 1e8", f"simulate --method plain {KNIGHT} --walkers {{}}", "1e8", "1e9"),
        ("steps", "simulate, 1000x1000, 1e3",
         f"simulate --method plain --size 1000x1000 {knight} center --walkers 3e6 --steps {{}}", "1e3", "1e4"),
        ("cells", "simulate, 1000x1000",
         f"simulate --method plain {knight} center --walkers 1e7 --steps 1000 --size {{}}", "1000x1000", "3162x3162"),
        ("walkers", "splitting, the 8x8 knight, 5e4",
         f"simulate --size 8x8 {knight} 0,0 --steps 1000 --method splitting --walkers {{}}", "5e4", "5e5"),
        ("steps", "exact, 1000x1000, uniform start, 300",
         f"exact --size 1000x1000 {knight} uniform --steps {{}}", "300", "3000"),
        ("cells", "exact, 1000x1000, uniform start",
         f"exact {knight} uniform --steps 300 --size {{}}", "1000x1000", "3162x3162"),
    ]:
        one, ten = time_together(bench.repeats, *(bench.sojourn(command.format(size)) for size in [small, large]))
        row(what, name, f"{one.seconds:.2f} s", f"{ten.seconds:.2f} s", f"{ten.seconds / one.seconds:.1f}",
            f"{one.megabytes:.0f} MB", f"{ten.megabytes:.0f} MB")


def maps(bench):
    grid = inputs.scattered(4000, 4000, walls=0.2, traps=0.05)
    header("4000x4000 map", "load", "exact, uniform start, 10 steps", "memory")
    for name, encode, flag in [
        ("text", inputs.as_text, f"{LEGEND} --map"),
        ("PGM", inputs.as_pgm, "--map"),
        ("PNG", inputs.as_png, "--map"),
        ("CSV", inputs.as_csv, "--map"),
        ("ESRI kill map", inputs.as_kill_grid, "--kill-map"),
    ]:
        path = bench.folder / "large"
        path.write_bytes(encode(grid))
        walk = f"exact {flag} {path} --moves king --kill 0.01"
        (load,) = time_together(bench.repeats, bench.sojourn(f"{walk} --start center --steps 0"))
        solve = time_once(bench.sojourn(f"{walk} --start uniform --steps 10"))
        row(name, f"{load.seconds:.2f} s", f"{solve.seconds:.1f} s", f"{solve.megabytes:.0f} MB")


def truth(bench):
    corner = "--moves knight --start 0,0"
    header("ground truth", "one thread", "two threads", "memory")
    for name, command, times in [
        ("fraction, 25x25 knight, 100 steps", f"exact {KNIGHT} --rational", bench.repeats),
        ("8x8 knight, 1e9 steps", f"exact --size 8x8 {corner} --steps 1e9", bench.repeats),
        ("lifetime, 500x500 knight", f"lifetime --size 500x500 {corner}", 1),
    ]:
        one, two = time_together(times, bench.sojourn(command), bench.sojourn(command, 2))
        row(name, f"{one.seconds:.2g} s", f"{two.seconds:.2g} s", f"{two.megabytes:.0f} MB")


def rare(bench):
    corner = "--size 8x8 --moves knight --start 0,0"
    plane = "--bounds=-inf:inf,-inf:inf --moves nearest --start 0,0"
    goal = "--precision 0.05 --confidence 0.999"
    # The truths are base-10 logarithms, from exact solvers and from OEIS A001411.
    walks = [
        ("knight, 100 steps", f"{corner} --steps 100 {goal}", -12.934997436181789),
        ("knight, 1000 steps", f"{corner} --steps 1000 {goal}", -124.68600175455927),
        ("the same to 1% at 95%", f"{corner} --steps 1000 --precision 0.01", -124.68600175455927),
        ("8 axes of 32, 20,000 steps",
         f"--size {'x'.join(['32'] * 8)} --moves nearest --start center --steps 20000 {goal}",
         -38.58697796975333),
        ("quarter plane against a drift, 200 steps",
         f"--bounds 0:inf,0:inf --moves nearest --weights 3,2,1,1 --start 0,0 --steps 200 {goal}",
         -13.77127832436178),
        ("self-avoiding, 12 steps", f"{plane} --self-avoiding true --steps 12 {goal}", -1.7129274122326885),
        ("self-avoiding, 27 steps", f"{plane} --self-avoiding true --steps 27 {goal}", -4.310487376145737),
        ("random traps in the plane, 7 steps", f"{plane} --trap-density 0.2 --steps 7 {goal}",
         -0.4789228624220865),
        ("random traps on a line, 2000 steps",
         f"--bounds=-inf:inf --moves nearest --start 0 --trap-density 0.5 --steps 2000 {goal}",
         -11.402279074669996),
        ("a drift into a trap, 200 steps",
         "--size 40 --moves nearest --weights 1,9 --boundary block --traps [{cells=[[39]],kill=0.5}] "
         f"--start 0 --steps 200 {goal}", -28.91470474833403),
        ("a barrier on a board of 5e10 cells, 3000 steps",
         "--size 50x1000x1000x1000 --moves nearest --boundary block,wrap,wrap,wrap --start 2,0,0,0 "
         f"--kill if(x0<8,0.03,if(x0<30,0.3,0)) --steps 3000 {goal}", -18.84426604840431),
    ]
    header("auto, to 5% at 99.9%", "method", "walker-steps", "two threads", "target met", "truth inside")
    for name, flags, truth in walks:
        (run,) = time_together(bench.repeats, bench.sojourn(f"simulate --method auto {flags}", 2))
        found = run.json
        inside = found["log10_lower"] <= truth <= found["log10_upper"]
        row(name, found["method"], f"{found['walker_steps']:.1e}", f"{run.seconds:.2f} s",
            "yes" if found["target_met"] else "NO", "yes" if inside else "NO")
