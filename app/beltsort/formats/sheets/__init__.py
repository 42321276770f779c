"""Reads a lab's own sheet: CSV, TSV, a plain list or a workbook.

`reader` takes a file through these stages. Each gives its result, refuses the file, or asks a
person through `questions`.

1. Bytes become a `Grid` of cells as a person sees them: `decoding`, `delimiters` and `records`
   for text, and `workbooks` for the rest.
2. One table is found (`layout`), with its `header`, and with nothing beside it (`blocks`).
3. Its `columns` of heights, ids and positions are chosen.
4. The `ledger` accounts for every row as the header, a slot of the belt, or clearly no sample.
5. The samples' `heights` and `positions` are read.

The stages share what is known about a single cell: `numbers`, `names` for the cells of a header,
`labels` for the cell that names a row, and the vocabulary in `words`.
"""

from beltsort.formats.sheets.reader import read_sheet
from beltsort.formats.sheets.workbooks import is_workbook

__all__ = ["is_workbook", "read_sheet"]
