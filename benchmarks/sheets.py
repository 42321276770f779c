"""How fast sheets are read, and what it costs to refuse a workbook bomb.

Run `python -m benchmarks.sheets`. Needs the test dependencies, and Linux for the memory figures.
"""

import random
import subprocess
import sys
import time
from collections.abc import Iterator

from beltsort.formats.batch import SheetOptions
from beltsort.formats.sheets import read_sheet
from benchmarks.report import heading, run, show
from tests.formats.sheets import bombs
from tests.formats.sheets.reading import xlsx

ROWS = 100_000
CSV_SECONDS = 1
WORKBOOK_SECONDS = 10
WORKBOOK_MEGABYTES = 512

# A process of its own, so that its peak memory is the reader's and nothing else's.
READ_ONE = """
import re, sys, time
from beltsort.errors import Refusal
from beltsort.formats.batch import SheetOptions
from beltsort.formats.sheets import read_sheet
data = sys.stdin.buffer.read()
start = time.perf_counter()
try:
    outcome = len(read_sheet(data, SheetOptions()).heights)
except Refusal as refusal:
    outcome = refusal.code
peak = re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]
print(outcome, time.perf_counter() - start, peak)
"""


def text_sheets(heights: list[float]) -> Iterator[tuple[str, bytes]]:
    def lines(top: str, row: str, mark: str = ".") -> str:
        texts = (str(height).replace(".", mark) for height in heights)
        return top + "".join(row.format(n=n, h=text) for n, text in enumerate(texts))

    yield "one height a line", lines("", "{h}\n").encode()
    yield "ids and heights", lines("id,height\n", "S-{n},{h}\n").encode()
    quoted = lines("Sample,Note,Height\n", '"S-{n}","cut, ground","{h} mm"\r\n')
    yield "quotes and units, UTF-16", quoted.encode("utf-16")
    mean = f"Mean,{sum(heights) / len(heights):.2f}\n"
    yield "a mean at the foot", (lines("id,height\n", "S-{n},{h}\n") + mean).encode()
    top = "Prüfbericht\n\nProbe;Datum;Masse;Höhe;Breite\n;;[g];[mm];[mm]\n"
    report = lines(top, "Probe {n};04.05.2026;5482;{h};99,5\r\n", ",")
    yield "a report with decimal commas", report.encode("cp1252")


def time_text(name: str, data: bytes, heights: list[float]) -> None:
    times = []
    for _ in range(3):
        start = time.perf_counter()
        batch = read_sheet(data, SheetOptions())
        times.append(time.perf_counter() - start)
    seconds = sorted(times)[1]
    met = seconds < CSV_SECONDS and batch.heights == heights
    show(f"CSV, {ROWS:,} rows, {name}", f"{seconds:.2f} s", "", f"under {CSV_SECONDS} s", met)


def time_workbook(name: str, data: bytes, expected: str) -> None:
    child = subprocess.run([sys.executable, "-c", READ_ONE], input=data, capture_output=True)
    goal = f"{expected}, {WORKBOOK_SECONDS} s, {WORKBOOK_MEGABYTES} MB"
    if child.returncode:
        show(name, f"died with {child.returncode}", "", goal, False)
        return
    outcome, seconds, kilobytes = child.stdout.decode().split()
    megabytes = int(kilobytes) / 1024
    within = float(seconds) < WORKBOOK_SECONDS and megabytes < WORKBOOK_MEGABYTES
    measured = f"{outcome}, {float(seconds):.2f} s, {megabytes:.0f} MB"
    show(name, measured, "", goal, within and outcome == expected)


def main() -> None:
    dice = random.Random(1)
    heights = [value / 100 for value in dice.sample(range(100, 1_000_000), ROWS)]
    heading("Sheets: CSV is the median of 3")
    for name, data in text_sheets(heights):
        time_text(name, data, heights)
    rows = [["id", "height"], *([f"S-{n}", height] for n, height in enumerate(heights))]
    time_workbook(f"xlsx, {ROWS:,} rows", xlsx({"Cores": rows}), str(ROWS))
    time_workbook("xlsx, stray cell at A1048576", bombs.stray_cell("A1048576"), "invalid_input")
    for name, (make, _) in bombs.BOMBS.items():
        time_workbook(name, make(), "too_large")
    time_workbook("xlsx, lying zip sizes over 1 GiB", bombs.lying_sizes(1024), "too_large")


if __name__ == "__main__":
    run(main)
