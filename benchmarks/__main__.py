"""Run the benchmarks that are named, or all that take no more than a few minutes. Needs Linux."""

import subprocess
import sys
from pathlib import Path

USUAL = (
    "solve",
    "fewest_moves",
    "reach",
    "seeing",
    "sheets",
    "plans",
    "polling",
    "moves",
    "stop",
    "history",
    "stats",
    "idle",
)
LONG = ("soak", "campaign", "simulation")


def busy_and_stolen_ticks() -> tuple[int, int]:
    user, nice, system, *_, stolen = map(int, Path("/proc/stat").read_text().split()[1:9])
    return user + nice + system + stolen, stolen


def passes(name: str) -> bool:
    before = busy_and_stolen_ticks()
    # A process each, so that none inherits another's heap.
    status = subprocess.call([sys.executable, "-m", f"benchmarks.{name}"])
    busy, stolen = (now - then for now, then in zip(busy_and_stolen_ticks(), before, strict=True))
    print(f"The machine's host withheld {stolen / busy:.0%} of the CPU time asked for.", flush=True)
    return status == 0


names = sys.argv[1:] or USUAL
if unknown := set(names).difference(USUAL, LONG):
    sys.exit(f"There is no benchmark {unknown.pop()}. Choose from {', '.join(USUAL + LONG)}.")
failed = [name for name in names if not passes(name)]
sys.exit(f"Failed, or missed a goal: {', '.join(failed)}" if failed else 0)
