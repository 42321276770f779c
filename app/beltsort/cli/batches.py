"""What `plan` and `submit` share: the file, its options, and messages on how it was read."""

import re
import sys
from collections.abc import Mapping
from enum import StrEnum
from typing import Annotated, Any, Literal

import typer

from beltsort.cli.output import counted, say
from beltsort.errors import Refusal, invalid, quoted

_ROWS_NAMED = 10
_MARKS = {",": "comma", ";": "semicolon", "\t": "tab", " ": "space", "|": "pipe", ".": "point"}
# Users' own text comes in quotes, and is passed over.
_OPTION = re.compile(
    r"""(?<!\w)('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
    r"|\b(sheet|(?:height|id|position)_column|rows|delimiter|decimal|encoding)"
    r"(?:=| (?=is an option))"
)


class StrategyName(StrEnum):
    SELECTION = "selection"
    FEWEST_MOVES = "fewest_moves"


def _sheet_option(metavar: str, what: str) -> Any:
    return typer.Option(metavar=metavar, help=what, rich_help_panel="Sheets")


FILE_HELP = "A sheet, a list of heights or a JSON batch. Use - for standard input."

Strategy = Annotated[
    StrategyName | None,
    typer.Option(help="How to plan. The default is selection where that fits the reach."),
]
Reach = Annotated[
    int | None,
    typer.Option(min=2, metavar="N", help="The most samples that one move may turn."),
]
Minimize = Annotated[
    Literal["moves", "seconds"] | None,
    typer.Option(help="Search for few moves, or for a short time by the arm's timing."),
]
Sheet = Annotated[str | None, _sheet_option("NAME", "A workbook's sheet, by name or number.")]
Rows = Annotated[str | None, _sheet_option("RANGE", "The rows that hold the table, as 5-28 or 5-.")]
HeightColumn = Annotated[
    str | None, _sheet_option("NAME", "The column of heights, by name, number or letter.")
]
IdColumn = Annotated[
    str | None, _sheet_option("NAME", "The column of ids, by name, number or letter.")
]
PositionColumn = Annotated[
    str | None,
    _sheet_option("NAME", "The column of belt positions, or none to use the rows' order."),
]
Delimiter = Annotated[
    str | None, _sheet_option("MARK", "What separates cells: comma, tab, none, etc.")
]
DecimalMark = Annotated[str | None, _sheet_option("MARK", "The decimal mark: point or comma.")]
Encoding = Annotated[str | None, _sheet_option("NAME", "The text's encoding, such as cp1250.")]


def given(**options: str | int | None) -> dict[str, Any]:
    return {name: str(value) for name, value in options.items() if value is not None}


def read_file(path: str) -> bytes:
    from beltsort.formats.batch import MAX_BYTES

    name = "standard input" if path == "-" else quoted(path, 200)
    try:
        if path == "-":
            data = sys.stdin.buffer.read(MAX_BYTES + 1)
        else:
            with open(path, "rb") as file:
                data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise invalid(f"cannot read {name}: {error.strerror}") from None
    if len(data) > MAX_BYTES:
        raise Refusal("too_large", f"{name} is over {MAX_BYTES >> 20} MiB. Split the batch.")
    if not data.strip():
        raise invalid(f"{name} is empty.")
    return data


def with_flags(detail: str) -> str:
    """Rewrite the options in a message as flags: `height_column=2` as `--height-column 2`."""
    return _OPTION.sub(lambda found: found[1] or f"--{found[2].replace('_', '-')} ", detail)


def say_what_was_read(count: int, source: Mapping[str, Any] | None) -> None:
    if source is None:
        return say(f"Read {counted(count, 'sample')} from JSON.")
    sheet, delimiter, decimal = source["sheet"], source["delimiter"], source["decimal"]
    file = [
        source["format"],
        sheet and f"sheet {sheet!r}",
        source["encoding"],
        delimiter and delimiter != "\n" and f"{_MARKS.get(delimiter, delimiter)}-separated",
        decimal and f"decimal {_MARKS.get(decimal, decimal)}",
    ]
    columns = [
        source["height_column"] and f"heights from column {source['height_column']!r}",
        source["unit"] and f"in {source['unit']}",
        source["id_column"] and f"ids from column {source['id_column']!r}",
        source.get("position_column") and f"positions from column {source['position_column']!r}",
    ]
    how, where = (", ".join(filter(None, parts)) for parts in (file, columns))
    say(f"Read {counted(count, 'sample')} ({how}){': ' * bool(where)}{where}.")
    named = source["skipped_rows"][:_ROWS_NAMED]
    for skipped in named:
        say(f"Skipped row {skipped['row']}: {skipped['reason']}")
    if more := source["skipped_count"] - len(named):
        say(f"Skipped {counted(more, 'more row')}.")
    for warning in source.get("warnings", ()):
        say(f"Warning: {with_flags(warning)}")
    return None


def say_if_replaced(
    strategy: str | None, minimize: str | None, used_strategy: str, used_minimize: str | None
) -> None:
    """Say so if the plan is not of the kind that was asked for."""
    if strategy not in (None, used_strategy):
        say(f"The belt is too long for {strategy}, so it was planned by {used_strategy}.")
    elif minimize and used_minimize is None:
        say(f"The belt is too long to minimize {minimize}, so it was planned by {used_strategy}.")
    elif minimize not in (None, used_minimize):
        say("Minimizing seconds needs an arm with a timing, so the moves were minimized instead.")
