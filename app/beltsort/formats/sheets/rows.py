"""Accounts for every row of the grid: above the table, in it and under it.

A row is skipped only on proof. A row with a number where the heights stand is a sample unless
`_proof_for_number` shows it to be something else, and the sheet is refused if `_is_doubtful`.
Any other row needs a proof from `_proof_for_text`, or it is refused as a sample with no height.
"""

from bisect import bisect
from itertools import takewhile

from beltsort.errors import Choice, Refusal
from beltsort.formats.batch import SheetOptions
from beltsort.formats.sheets import labels, names
from beltsort.formats.sheets.columns import Columns
from beltsort.formats.sheets.grid import (
    Cell,
    Grid,
    Row,
    Skip,
    cell_at,
    filled,
    question,
    shown,
    text_of,
)
from beltsort.formats.sheets.header import Header, is_names_row
from beltsort.formats.sheets.labels import Claim, IdPatterns, claim_of, has_digit
from beltsort.formats.sheets.numbers import has_number, is_number
from beltsort.formats.sheets.options import row_range, rows_choice
from beltsort.formats.sheets.summaries import is_statistic

# A row is compared with this many rows above it, and so many at the foot get a close look.
_NEAR = 40
_PATTERN_IDS = 2000
_LONGEST_GROUP = 200


class Body:
    """A table's rows. `settle` puts each but the header into `samples` or `skipped`."""

    def __init__(self, grid: Grid, header: Header, columns: Columns, options: SheetOptions) -> None:
        self.grid, self.header, self.columns, self.options = grid, header, columns, options
        self.rows, self.span = grid.rows, row_range(options.rows)
        self.samples: list[int] = []
        self.skipped: dict[int, Skip] = {}
        # The rows of the letterhead and the header, which a printed table repeats on each page.
        self.top: dict[tuple[Cell, ...], Skip] = {}
        # The samples that the last summary covered.
        self.group = slice(0, 0)
        # The rows with a height and an ordinary label. The others are judged against them.
        numbered = (i for i in range(header.body, len(self.rows)) if is_number(self._height(i)))
        self.plain = [index for index in numbered if labels.is_ordinary(self._label(index))]
        self.labels = set(map(self._label, self.plain[:_PATTERN_IDS] + self.plain[-_PATTERN_IDS:]))
        self.ids = IdPatterns(self.labels)
        # Words such as `Mean` that stand in another column than the ids.
        texts = set(columns.span) - {columns.id, columns.height, *columns.measures}
        cells = {cell_at(self.rows[index], column) for column in texts for index in self.plain}
        self.statistic_words = set(filter(labels.is_statistic_word, cells))

    def settle(self) -> None:
        # Nothing speaks against a plain row that follows a sample and is far from the foot.
        clear, follows_sample = set(self.plain[:-_NEAR]), False
        for index, row in enumerate(self.rows):
            if index in clear and follows_sample and self.statistic_words.isdisjoint(row):
                self.samples.append(index)
            elif not filled(row):
                self.skipped[index] = Skip.EMPTY
            elif index < self.header.body:
                self._settle_top(index)
            elif reason := self._reason_to_skip(index):
                self.skipped[index], follows_sample = reason, False
            else:
                self.samples.append(index)
                follows_sample = True

    def _settle_top(self, index: int) -> None:
        row, label = self.rows[index], self._label(index)
        top = self.header.body if self.header.row is None else self.header.row
        self.top[tuple(filled(row))] = Skip.PAGE_BREAK if index < top else Skip.REPEATED
        if index < top:
            if self._heads_lengths(index, stop=top):
                raise self._second_table(top)
            if is_number(self._height(index)) and not self._is_letterhead(index):
                last = max(i for i in range(top) if is_number(self._height(i)))
                what = f"{self._name(index)} may be a sample above the header; if so, move it down"
                choice = rows_choice(last + 1, self.span.stop, f"the table is under row {last + 1}")
                raise self._refusal(index, what, [choice])
            self.skipped[index] = Skip.ABOVE
        elif index > top:
            self.skipped[index] = Skip.UNITS if any(map(names.is_unit, row)) else Skip.HEADER
        elif not any(names.height_rank(cell) or names.id_rank(cell) for cell in row):
            # Only its place makes this row a header, so a person should see that it was one.
            if has_digit(label) and self.ids.match(label):
                raise self._lacks_height(index)
            self.skipped[index] = Skip.HEADER

    def _is_letterhead(self, index: int) -> bool:
        """The number is a field's value or a true summary, or no sample has such a row."""
        label, claim = self._label(index), claim_of(self._label(index))
        if self._is_field(index) or (claim and self._holds(index, claim.statistic, self.plain)):
            return True
        # `Pre-load | 5 | N` is no length, unless the samples have text after their heights too.
        compared = [index, *self.plain[:_NEAR]]
        unit, *theirs = (cell_at(self.rows[i], self.columns.height + 1) for i in compared)
        if names.is_unit(unit) and not names.unit_in(unit) and all(map(is_number, filled(theirs))):
            return not self.ids.match(label)
        misfit = any(not is_number(c) and not names.is_missing_mark(c) for c in self._others(index))
        return misfit and self.ids.is_odd_word(label)

    def _is_field(self, index: int) -> bool:
        """Return True for `Order no. | 4711`, but not for `Retest K-3: | 12` among K-1 and K-2."""
        label, before = self._label(index), self.rows[index][: self.columns.height]
        texts = [label] if has_digit(label) else [label, *before]
        return any(map(labels.is_field, texts)) and not self.ids.occur_in(label)

    def _reason_to_skip(self, index: int) -> Skip | None:
        """Judge a row under the header. None means that it is a sample."""
        if index < self.span.start:
            return Skip.OUTSIDE
        if self._in_tail(index) and self._heads_lengths(index, stop=len(self.rows)):
            raise self._second_table(index)
        if not self._own_cells(index):
            return Skip.BESIDE
        if reason := self._proof_of_repeat(index):
            return reason
        if is_number(self._height(index)):
            reason = self._proof_for_number(index)
            if reason is None and self._is_doubtful(index):
                self._ask_about(index)
            return reason
        if reason := self._proof_for_text(index):
            return reason
        raise self._second_table(index) if self._is_header(index) else self._lacks_height(index)

    def _proof_of_repeat(self, index: int) -> Skip | None:
        """A printed table repeats its top on each page. After a title or a sum, it is a new one."""
        row = self.rows[index]
        header = [] if self.header.row is None else self.rows[self.header.row]
        same = all(cell in ("", cell_at(header, column)) for column, cell in enumerate(row))
        if not same or self._height(index) == "":
            return self.top.get(tuple(filled(row)))
        if self.samples and self.plain and not self._in_tail(index):
            gap, first = self._gap_before(index), self._label(self.samples[0])
            closed = Skip.SUMMARY in gap or (Skip.NOTE in gap and Skip.PAGE_BREAK not in gap)
            restarts = "" != first == self._label(self.plain[bisect(self.plain, index)])
            if closed or (restarts and Skip.EMPTY in gap):
                raise self._second_table(index)
        return Skip.REPEATED

    def _proof_for_number(self, index: int) -> Skip | None:
        label = self._label(index)
        if claim := claim_of(label):
            return Skip.SUMMARY if self._is_summary(index, claim) else None
        below = self.rows[index + 1 : index + 3]
        if labels.is_page(label) and any(tuple(filled(row)) in self.top for row in below):
            return Skip.PAGE_BREAK
        set_apart = self._in_tail(index) and (self._gap_before(index) or label.endswith(":"))
        return Skip.NOTE if set_apart and self._is_field(index) else None

    def _is_summary(self, index: int, claim: Claim) -> bool:
        """A summary's value is that statistic of its group of samples, or of them all."""
        count = len(self.samples)
        if not self._is_surely_named(index, claim) and not self._has_company(index, claim):
            return False
        group = slice(self.group.stop, count) if count > self.group.stop else self.group
        tried = (self.samples[group], self.samples or self.plain)
        if proved := any(self._holds(index, claim.statistic, rows) for rows in tried):
            self.group = group
        return proved

    def _is_surely_named(self, index: int, claim: Claim) -> bool:
        """`Mean` names a summary anywhere, and `s` does among the summaries under the table."""
        return claim.sure or (self._in_tail(index) and Skip.SUMMARY in self._gap_before(index))

    def _has_company(self, index: int, claim: Claim) -> bool:
        """`Max` may be a sample, unless it stands with other summaries or apart from the ids."""
        label, gap = self._label(index), self._gap_before(index)
        # Such a label may come a million times, and each would add up its group.
        costly = len(self.samples) - self.group.stop > _LONGEST_GROUP and not self._at_foot(index)
        if claim.numbered or self.ids.match(label) or costly or not self.plain:
            return False
        leads = index + 1 < len(self.rows) and claim_of(self._label(index + 1))
        set_apart = Skip.SUMMARY in gap or (self._in_tail(index) and (gap or self.ids.are_codes))
        return bool(leads or set_apart) or " " in label

    def _holds(self, index: int, statistic: str, rows: list[int]) -> bool:
        return is_statistic(self._height(index), statistic, map(self._height, rows))

    def _is_doubtful(self, index: int) -> bool:
        """A row unlike the samples may be none, by its words, its place or its value."""
        label, gap, tail = self._label(index), self._gap_before(index), self._in_tail(index)
        claim, before = claim_of(label), self.samples[-_NEAR:]
        if claim and self._is_surely_named(index, claim):
            return True
        if self.plain and not (claim or labels.is_ordinary(label) or self.ids.match(label)):
            at_edge = self.ids.are_codes and (tail or gap or not before) and ": " not in label
            marked = labels.is_comment(label) or label.endswith(":")
            return bool(marked or at_edge or (tail and gap))
        if not before:
            # With no header above it, `id | 28` or `Height | 300` may be one.
            named = names.id_rank(label) > 1 or labels.is_field(label)
            return self.header.row is None and named and len(self.labels) > 1
        return bool(self.plain) and self._stands_out(index, before)

    def _stands_out(self, index: int, before: list[int]) -> bool:
        """Find summaries and notes whose words we don't know, by how they differ from samples."""
        label, gap = self._label(index), self._gap_before(index)
        worded = not self.statistic_words.isdisjoint(self.rows[index])
        if not (worded or Skip.SUMMARY in gap or self._at_foot(index)):
            return False
        near = IdPatterns(map(self._label, before))
        if near.match(label) or (has_digit(label) and near.resemble(label)):
            return False
        if Skip.SUMMARY in gap:
            return Skip.NOTE not in gap
        # A footer has no id, or a word in place of a code, or fewer cells than the samples.
        odd = near.is_odd_word(label) if label else all(map(self._label, before))
        odd = odd and (worded or not has_digit(self._label(self.plain[-1])))
        narrow = len(self._own_cells(index)) < min(len(self._own_cells(i)) for i in before)
        parted = bool(gap) and not self._gap_before(before[-1])
        footer = odd or (narrow and label and not near.resemble(label))
        if (odd and worded) or (parted and footer):
            return True
        claim = claim_of(label)
        unknown = ["mean", "total"] if odd or worded or (parted and not label) else []
        guesses = [claim.statistic] if claim and (odd or self._in_tail(index)) else unknown
        return len(before) > 1 and any(self._holds(index, name, self.samples) for name in guesses)

    def _proof_for_text(self, index: int) -> Skip | None:
        cells, height, ids = self._own_cells(index), self._height(index), self.ids
        label, measured = self._label(index), has_number(self._others(index))
        if not label and height == "" and self.columns.id is not None and not measured:
            return Skip.NOTE
        label = label or str(cells[0])
        # `S3 (broken)` is a remark where S3 has a row of its own, and otherwise it is that row.
        if ids.match(label) or ids.leading_id(label) not in (None, *self.labels):
            return None
        claim, gap = claim_of(label.partition(":")[0]), self._gap_before(index)
        if claim and (claim.sure or ":" in label or Skip.SUMMARY in gap):
            return Skip.SUMMARY
        tail, lone = self._in_tail(index), len(cells) == 1
        unlike = not ids.resemble(label) and not label[0].isdigit()
        if labels.is_page(label) and (unlike or gap):
            return Skip.PAGE_BREAK
        if labels.is_comment(label) or (lone and labels.is_heading(label)):
            return Skip.NOTE
        if measured or (height != "" and names.is_missing_mark(height)):
            return Skip.NOTE if tail and gap and labels.is_note(label) else None
        # In a plain list the text stands where a height should, so it has to be set apart.
        alone = lone and height == ""
        stands_out = alone and (ids.are_codes or ":" in label or labels.is_field(label))
        if labels.is_note(label) and (tail or label.endswith(":") or stands_out):
            return Skip.NOTE
        if tail and gap and names.height_rank(height):
            return Skip.HEADER
        if unlike and ((tail and gap) or (alone and ids.too_wordy(label))):
            return Skip.NOTE
        titles_list = self.header.row is None and index == self.header.body
        return Skip.ABOVE if titles_list and alone and unlike else None

    def _is_header(self, index: int) -> bool:
        """A sample with a remark for its height would hardly have one in every other column too."""
        cells, others = self._own_cells(index), self._others(index)
        named = is_names_row(cells) and not any(map(names.is_missing_mark, cells))
        apart = self._gap_before(index) or names.height_rank(self._height(index))
        inside = self.samples and not self._in_tail(index)
        unlike = not self.ids.match(self._label(index))
        return bool(named and inside and unlike and (apart or (others and all(others))))

    def _heads_lengths(self, index: int, stop: int) -> bool:
        """Return True for a header with heights or lengths under it, in whatever column."""
        row, lower = self.rows[index], range(index + 1, min(index + 4, stop))
        below = [self.rows[i] for i in lower if not claim_of(self._label(i))]
        # A letterhead may give one length under such a name, but not a column of them.
        enough = 1 if any(names.id_rank(cell) > 1 for cell in row) else 2
        named = (column for column, cell in enumerate(row) if names.names_length(cell))
        return not has_number(row) and any(
            sum(is_number(cell_at(other, column)) for other in below) >= enough for column in named
        )

    def _second_table(self, index: int) -> Refusal:
        upper = rows_choice(self.span.start, index, "the upper table")
        lower = rows_choice(index, self.span.stop, "the lower table")
        return self._refusal(index, "a second table starts here", [upper, lower])

    def _lacks_height(self, index: int) -> Refusal:
        what = f"{self._name(index)} has no height; fill it in"
        if (height := self._height(index)) != "":
            what = f"the height {shown(height)} is not a number; correct it"
        return self.grid.fault(index, f"{what}, or remove the row")

    def _ask_about(self, index: int) -> None:
        """Refuse a doubtful row, unless `rows` ends on the last sample and so vouches for it."""
        span, name, claim = self.span, self._name(index), claim_of(self._label(index))
        last = next(i for i in reversed(range(len(self.rows))) if is_number(self._height(i)))
        # Among K-1 and K-2, no range of rows makes a sample of `Mean`.
        may_take = not (claim and claim.sure and self.ids.are_codes)
        if may_take and last + 1 == span.stop:
            self.grid.warnings.append(f"{name} in {self.grid.place(index)} counts as a sample.")
            return
        choices = [rows_choice(span.start, last + 1, "it is a sample")] if may_take else []
        # Cutting the table here must not lose rows that look like its samples.
        near = IdPatterns(map(self._label, self.samples[-_NEAR:]))
        if not self.samples and index < last:
            choices.append(rows_choice(index + 1, span.stop, "the table starts under it"))
        elif self.samples and all(
            near.is_odd_word(self._label(i)) for i in self.plain if i > index
        ):
            choices.append(rows_choice(span.start, index, "the table ends above it"))
        what = f"{name} may be a sample, a summary or a note; correct, rename or remove it"
        raise self._refusal(index, what, choices)

    def _refusal(self, index: int, what: str, choices: list[Choice]) -> Refusal:
        # `rows` can't choose among cells that were stood upright.
        usable = [] if self.grid.turned_from else choices
        return question(f"{self.grid.place(index)}: {what}", usable, "invalid_input")

    def _label(self, index: int) -> str:
        """The row's id, or else the text that stands before its height."""
        row = self.rows[index]
        if (cell := cell_at(row, self.columns.id)) != "":
            return text_of(cell)
        before = row[self.columns.span.start : self.columns.height]
        return next((text_of(cell) for cell in before if cell != "" and not is_number(cell)), "")

    def _name(self, index: int) -> str:
        return shown(self._label(index) or self._own_cells(index)[0])

    def _height(self, index: int) -> Cell:
        return cell_at(self.rows[index], self.columns.height)

    def _own_cells(self, index: int) -> Row:
        return filled(self.rows[index][self.columns.span.start : self.columns.span.stop])

    def _others(self, index: int) -> Row:
        return [cell_at(self.rows[index], column) for column in self.columns.measures]

    def _at_foot(self, index: int) -> bool:
        return bool(self.plain) and index >= self.plain[-_NEAR:][0]

    def _in_tail(self, index: int) -> bool:
        return bool(self.plain) and index > self.plain[-1]

    def _gap_before(self, index: int) -> list[Skip]:
        """Why the rows between the last sample and this row were skipped."""
        above = reversed(range(max(index - _NEAR, self.header.body), index))
        return [self.skipped[i] for i in takewhile(self.skipped.__contains__, above)]
