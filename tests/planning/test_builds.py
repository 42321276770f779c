import importlib
import random
import sys
import threading
from array import array
from pathlib import Path

import pytest

import beltsort
from beltsort.formats.digits import read_numbers, write_line
from beltsort.planning import Belt, Goal, plan
from beltsort.planning.breakpoints import BreakpointGraph
from beltsort.planning.radix import order_by_keys
from beltsort.planning.reach import Search
from beltsort.planning.selection import hop_moves, selection_positions
from tests.planning.builds import compiled, interpreted

PACKAGE = Path(beltsort.__file__).parent
REBUILD = "run `python setup.py build_ext --inplace`"


@pytest.mark.parametrize("declarations", sorted(PACKAGE.rglob("*.pxd")), ids=lambda path: path.stem)
def test_each_compiled_module_is_newer_than_its_source(declarations):
    compiled()
    name = ".".join(declarations.relative_to(PACKAGE.parent).with_suffix("").parts)
    binary = Path(importlib.import_module(name).__file__)
    assert binary.suffix != ".py", f"{name} is not compiled: {REBUILD}"
    for source in (declarations, declarations.with_suffix(".py")):
        # The build keeps only whole seconds when it copies the binary into place.
        changed = int(source.stat().st_mtime)
        assert binary.stat().st_mtime >= changed, f"a stale binary hides {source.name}: {REBUILD}"


def test_the_interpreted_planner_says_so():
    assert interpreted().COMPILED is False


def lets_other_threads_run(work):
    """With no forced switches, this thread wakes midway only if `work` gives up the GIL."""
    woken = threading.Event()
    rounds_left = 200

    def keep_working():
        nonlocal rounds_left
        while rounds_left and not woken.is_set():
            work()
            rounds_left -= 1

    worker = threading.Thread(target=keep_working)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        worker.start()
        midway = rounds_left > 0
        woken.set()
        worker.join()
    finally:
        sys.setswitchinterval(interval)
    return midway


def test_long_loops_release_the_gil():
    compiled()
    heights = random.Random(1).sample(range(1, 100_001), 100_000)
    made, keys, belt = plan(heights), array("q", heights), Belt(heights)
    text = " ".join(map(str, heights)).encode()
    graph = BreakpointGraph(plan(heights[:96]).order)
    assert lets_other_threads_run(lambda: read_numbers(text, 0, keys))
    assert lets_other_threads_run(lambda: order_by_keys(keys))
    assert lets_other_threads_run(lambda: selection_positions(made.order))
    assert lets_other_threads_run(lambda: write_line(made.positions, ord(" ")))
    assert lets_other_threads_run(lambda: belt.apply(made.moves))
    assert lets_other_threads_run(lambda: graph.anneal_facings(array("i", range(1, 97))))
    assert lets_other_threads_run(lambda: hop_moves(made.order, 8, 100_000))
    search = Search(Goal(heights[:96]).targets()[0], 8)
    assert lets_other_threads_run(lambda: search.run_beam(20, 300, 8))
    assert not lets_other_threads_run(lambda: max(heights[:1000]))
