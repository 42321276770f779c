"""`beltsort plan`: the service's reader and planner, with no service."""

from typing import TYPE_CHECKING, Annotated

import typer

from beltsort.cli import batches, drawing
from beltsort.cli.output import height_text, show, show_fields, show_json, show_table
from beltsort.errors import invalid

if TYPE_CHECKING:
    from beltsort.formats.batch import Batch
    from beltsort.planning import Plan


def plan(
    file: batches.File,
    strategy: batches.Strategy = None,
    draw: Annotated[
        bool,
        typer.Option("--draw", help=f"Draw each step, for up to {drawing.MOST_SAMPLES} samples."),
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print what the API would.")] = False,
    with_heights: Annotated[
        bool, typer.Option("--with-heights", help="Add the heights as read to the JSON.")
    ] = False,
    sheet: batches.Sheet = None,
    height_column: batches.HeightColumn = None,
    id_column: batches.IdColumn = None,
    position_column: batches.PositionColumn = None,
    rows: batches.Rows = None,
    delimiter: batches.Delimiter = None,
    decimal: batches.DecimalMark = None,
    encoding: batches.Encoding = None,
) -> None:
    """Print the moves that sort a batch. It needs no service."""
    from beltsort import planning
    from beltsort.formats.plan_json import plan_json
    from beltsort.formats.upload import Upload, read_upload

    if draw and as_json:
        raise invalid("Give either --draw or --json.")
    options = batches.given(
        strategy=strategy, sheet=sheet, height_column=height_column, id_column=id_column,
        position_column=position_column, rows=rows, delimiter=delimiter, decimal=decimal,
        encoding=encoding,
    )  # fmt: skip
    wish = read_upload(Upload(batches.read_file(file), options=options))
    batch, count = wish.batch, len(wish.batch.heights)
    if draw and count > drawing.MOST_SAMPLES:
        raise invalid(f"--draw shows up to {drawing.MOST_SAMPLES} samples, and here are {count:,}.")
    batches.say_what_was_read(count, batch.source)
    planned = planning.plan(batch.heights, wish.options.strategy)
    batches.say_if_replaced(wish.options.strategy, planned.strategy)
    if as_json:
        show_json(plan_json(batch, planned, None, with_heights).decode())
        return
    _show_summary(planned)
    show()
    if draw:
        drawing.draw_steps(batch, planned)
        return
    if planned.moves:
        moves = enumerate(planned.moves, 1)
        show_table((">move", ">from", ">to"), ((number, *move) for number, move in moves))
        show()
    _show_order(batch, planned)


def _show_summary(planned: "Plan") -> None:
    moves, bound = f"{len(planned.moves):,}", planned.lower_bound
    if not planned.moves:
        moves += " (the belt is sorted)"
    elif bound is not None:
        least = "fewer" if bound == len(planned.moves) else f"fewer than {bound:,}"
        moves += f" (no plan has {least})"
    count = f"{len(planned.order):,}"
    show_fields([("samples", count), ("strategy", planned.strategy), ("moves", moves)])


def _show_order(batch: "Batch", planned: "Plan") -> None:
    heights, ids = batch.heights, batch.ids
    show_table(
        (">final position", ">origin", ">height", *(["id"] if ids else [])),
        (
            (position, origin, height_text(heights[origin - 1]), *(ids or ())[origin - 1 : origin])
            for position, origin in enumerate(planned.order, 1)
        ),
    )
