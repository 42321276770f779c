"""The options that give a reading of the belt, from flags, a file or standard input."""

import sys
from typing import Annotated, Any

import typer

from beltsort.cli.batches import read_file
from beltsort.cli.output import say
from beltsort.errors import invalid


def _option(flag: str, metavar: str | None, what: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=what, rich_help_panel="Reading of the belt")


Scan = Annotated[
    str | None,
    _option("--scan", "FILE", "One scan a line, in belt order. Use - for standard input."),
]
Ids = Annotated[str | None, _option("--ids", "IDS", "The ids in belt order, such as C-07,C-02.")]
Heights = Annotated[
    str | None, _option("--heights", "HEIGHTS", "The heights in belt order, such as 300.1,299.4.")
]
Tolerance = Annotated[
    float | None,
    _option("--tolerance", "NUMBER", "How far a height may be off. With it, --scan holds heights."),
]
First = Annotated[
    int | None, _option("--from", "POSITION", "The first position that was read, if it is not 1.")
]
Replan = Annotated[
    bool, _option("--replan", None, "Accept the samples in any order, and plan from the scan.")
]


def reading(
    scan: str | None,
    ids: str | None,
    heights: str | None,
    tolerance: float | None,
    first: int | None,
    replan: bool = False,
) -> dict[str, Any]:
    """Return the client's arguments for a reading, or none if no reading was given."""
    from beltsort.formats.scans import read_height, read_heights

    if scan is not None and ids is not None:
        raise invalid("Give only one of --scan and --ids.")
    if scan is None and ids is None and heights is None:
        if replan or tolerance is not None or first is not None:
            raise invalid("--replan, --tolerance and --from need a reading, such as --scan FILE.")
        return {}
    if ids is not None and heights is None and tolerance is not None:
        raise invalid("Ids are compared exactly, so leave --tolerance out.")
    if tolerance is not None and not 0 <= tolerance < float("inf"):
        raise invalid("--tolerance must be a number from 0 up.")
    if first is not None and first < 1:
        raise invalid("--from must be a position from 1 up.")
    only_heights = tolerance is not None if heights is None else scan is None and ids is None
    if replan and (only_heights or first not in (None, 1)):
        raise invalid("--replan needs the ids of the whole belt, from position 1 on.")

    seen: dict[str, Any]
    if heights is not None:
        texts = enumerate(heights.split(","), 1)
        seen = {"heights": [read_height(text, f"Height {n} of --heights") for n, text in texts]}
        seen["ids"] = ids_from(scan, ids)
    elif scan is not None and tolerance is not None:
        seen = {"heights": read_heights(_scanned(scan))}
    else:
        seen = {"ids": ids_from(scan, ids)}
    return seen | {"tolerance": tolerance, "first": first} | ({"replan": True} if replan else {})


def ids_from(scan: str | None, ids: str | None) -> list[str | None] | None:
    """Return the ids in a file or a flag. In a flag, an empty one is a sample with no id."""
    from beltsort.formats.scans import read_ids

    if scan is not None:
        return list(read_ids(_scanned(scan)))
    if ids == "":
        raise invalid("A list of ids is empty. Give them as C-07,C-02.")
    return None if ids is None else [id or None for id in ids.split(",")]


def require_one_input(*paths: str | None) -> None:
    if paths.count("-") > 1:
        raise invalid("Only one file can come from standard input. Name a file for the other.")


def _scanned(path: str) -> bytes:
    from beltsort.formats.scans import stray_blank_line

    if path == "-" and sys.stdin.isatty():
        end = "Ctrl-Z and Enter" if sys.platform == "win32" else "Ctrl-D"
        say(f"Scan the samples in belt order, one a line. Then press {end}.")
    data = read_file(path)
    if line := stray_blank_line(data):
        say(
            f"Line {line} of the scan is blank, and was skipped. If it stands for an empty slot, "
            "close that gap before the arm moves."
        )
    return data
