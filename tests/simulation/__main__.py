"""Replay one history and print its trace: `python -m tests.simulation SEED`."""

import sys

from tests.simulation.history import live

for seed in sys.argv[1:]:
    print(live(int(seed)).text())
