"""Rare events where no table fits: the whole cost of a fitted guide, beside plain walkers on the same model."""

from measure import ROOT, Bench, header, row, time_together


def fitted(bench: Bench) -> None:
    header("to 10% at 99.9%", "chance", "walker-steps", "two threads", "memory", "plain steps in that time")
    for name in ["storage", "weed"]:
        keys = f"simulate {ROOT / 'experiments' / name}.toml --confidence 0.999"
        ours, plain = time_together(bench.repeats, bench.sojourn(keys, 2),
                                    bench.sojourn(f"{keys} --method plain --max-steps 2e8 --walkers 1e12", 2))
        found = ours.json
        row(f"`experiments/{name}.toml`", f"{found.get('probability', found.get('survival')):.1e}",
            f"{found['walker_steps']:.1e}", f"{ours.seconds:.1f} s", f"{ours.megabytes:.0f} MB",
            f"{ours.seconds / plain.seconds * plain.json['walker_steps']:.1e}")
