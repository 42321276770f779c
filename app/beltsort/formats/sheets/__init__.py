"""Reads a lab's own sheet: CSV, TSV, a plain list or a workbook.

`reader` takes a file through these stages. Each one gives its result or refuses the sheet.

1. Open the file. Text is decoded (`decoding`) and split into cells (`delimiters`, `records`).
   A workbook is opened (`workbooks`) and one of its sheets is chosen. Both give a `Grid`.
2. Find the table. The grid is cut to the rows asked for and stood upright (`layout`), and then
   its header is found (`header`).
3. Choose the columns of heights, ids, positions and units (`columns`).
4. Account for every row (`rows`). A row is a sample, or is proved to be something else, such as
   a true summary (`summaries`). No sample's cells may have shifted (`widths`).
5. Read the samples' heights (`heights`) and their places on the belt (`positions`).

The stages share what is known about a single cell: `numbers`, `names` for the cells of a header,
`labels` for the cell that names a row, and the vocabulary in `words`.
"""

from beltsort.formats.sheets.reader import read_sheet
from beltsort.formats.sheets.workbooks import is_workbook

__all__ = ["is_workbook", "read_sheet"]
