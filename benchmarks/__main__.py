"""Run the benchmarks that are named, or all that take no more than a few minutes. Needs Linux."""

import subprocess
import sys

USUAL = (
    "solve",
    "fewest_moves",
    "reach",
    "sheets",
    "plans",
    "polling",
    "moves",
    "stop",
    "history",
    "idle",
)
LONG = ("soak", "campaign", "simulation")

names = sys.argv[1:] or USUAL
if unknown := set(names).difference(USUAL, LONG):
    sys.exit(f"There is no benchmark {unknown.pop()}. Choose from {', '.join(USUAL + LONG)}.")
# A process each, so that none inherits another's heap.
failed = [name for name in names if subprocess.call([sys.executable, "-m", f"benchmarks.{name}"])]
sys.exit(f"Failed, or missed a goal: {', '.join(failed)}" if failed else 0)
