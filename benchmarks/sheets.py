"""How fast sheets are read, how often chance raises a question, and what a workbook bomb costs.

Run `python -m benchmarks.sheets`. Needs the test dependencies, and Linux for the memory figures.
"""

import random
import subprocess
import sys
import time
from collections.abc import Iterator

from beltsort.errors import Refusal
from beltsort.formats.batch import SheetOptions
from beltsort.formats.sheets import read_sheet
from benchmarks.report import heading, run, show
from tests.formats.sheets import bombs
from tests.formats.sheets.reading import xlsx

ROWS = 100_000
GAUGE_LISTS = 10_000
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
start = time.process_time()
try:
    outcome = len(read_sheet(data, SheetOptions()).heights)
except Refusal as refusal:
    outcome = refusal.code
peak = re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]
print(outcome, time.process_time() - start, peak)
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
        start = time.process_time()
        batch = read_sheet(data, SheetOptions())
        times.append(time.process_time() - start)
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


def gauge_list(dice: random.Random) -> bytes:
    """Heights of like or of mixed samples, in the ways that gauges and spreadsheets write them."""
    places, size = dice.randint(0, 3), dice.choice([20, 50, 100, 300])
    spread = size * dice.choice([0.001, 0.01, 0.15])
    heights = [round(dice.gauss(size, spread), places) for _ in range(dice.randint(12, 96))]
    # A spreadsheet drops the zeros at a number's end.
    style = dice.choice([f".{places}f", "g"])
    top, row = dice.choice([("", "{h}"), ("Height\n", "{h}"), ("id,height\n", "S-{n},{h}")])
    lines = (row.format(n=n, h=format(height, style)) for n, height in enumerate(heights, 1))
    return (top + "\n".join(lines)).encode()


def count_chance_questions() -> None:
    dice, asked = random.Random(2), 0
    for _ in range(GAUGE_LISTS):
        try:
            read_sheet(gauge_list(dice), SheetOptions())
        except Refusal:
            asked += 1
    name = f"{GAUGE_LISTS:,} random gauge lists of 12 to 96"
    show(name, f"{asked} questioned", "", "under 1 in 1,000", 1000 * asked < GAUGE_LISTS)


def main() -> None:
    dice = random.Random(1)
    heights = [value / 100 for value in dice.sample(range(100, 1_000_000), ROWS)]
    heading("Sheets: CPU time, and for CSV the median of 3")
    for name, data in text_sheets(heights):
        time_text(name, data, heights)
    count_chance_questions()
    rows = [["id", "height"], *([f"S-{n}", height] for n, height in enumerate(heights))]
    time_workbook(f"xlsx, {ROWS:,} rows", xlsx({"Cores": rows}), str(ROWS))
    time_workbook("xlsx, stray cell at A1048576", bombs.stray_cell("A1048576"), "ambiguous_sheet")
    for name, (make, _) in bombs.BOMBS.items():
        time_workbook(name, make(), "too_large")
    time_workbook("xlsx, lying zip sizes over 1 GiB", bombs.lying_sizes(1024), "too_large")


if __name__ == "__main__":
    run(main)
