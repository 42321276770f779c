"""Accounts for every row of the grid: above the table, in it and under it.

A row is skipped only on proof. A row with a number where the heights stand is a sample unless
`_proof_for_number` shows it to be something else, and the sheet is refused if `_is_doubtful`.
Any other row needs a proof from `_proof_for_text`, or it is refused as a sample with no height.
"""

from bisect import bisect
from itertools import pairwise

from beltsort.errors import Choice, Refusal
from beltsort.formats.sheets import labels, names
from beltsort.formats.sheets.body import Body
from beltsort.formats.sheets.grid import Cell, Skip, cell_at, filled, is_empty, question, shown
from beltsort.formats.sheets.header import MAX_COLUMNS, is_names_row
from beltsort.formats.sheets.labels import Wording, claim_of, has_digit
from beltsort.formats.sheets.numbers import is_number
from beltsort.formats.sheets.options import row_range, rows_choice
from beltsort.formats.sheets.summaries import is_statistic

# A row is compared with this many samples above it, and so many at the foot get a close look.
_NEAR = 20
_LONGEST_GROUP = 200


class Account:
    """Goes down the rows, and puts each but the header into `body.samples` or `body.skipped`."""

    def __init__(self, body: Body) -> None:
        self.body, self.rows = body, body.grid.rows
        self.span = row_range(body.options.rows)
        # The rows of the letterhead and the header, which a printed table repeats on each page.
        self.top: dict[tuple[Cell, ...], Skip] = {}
        # The samples that the last summary covered.
        self.group = slice(0, 0)
        # The first plain row after the last gap between them.
        self.last_block = max((b for a, b in pairwise(body.plain) if b > a + 1), default=None)

    def settle(self) -> None:
        body = self.body
        # Nothing speaks against a plain row that follows a sample and is far from the foot.
        clear = set(body.plain[:-_NEAR]) - body.with_statistic_word
        for index, row in enumerate(self.rows):
            if index in clear and body.samples and body.samples[-1] == index - 1:
                body.samples.append(index)
            elif is_empty(row):
                body.skipped[index] = Skip.EMPTY
            elif index < body.header.body:
                self._settle_top(index)
            elif reason := self._reason_to_skip(index):
                body.skipped[index] = reason
            else:
                body.samples.append(index)

    def _settle_top(self, index: int) -> None:
        body, header, row = self.body, self.body.header, self.rows[index]
        label, above = body.label(index), header.row is None or index < header.row
        self.top[tuple(filled(row))] = Skip.PAGE_BREAK if above else Skip.REPEATED
        if above:
            if self._heads_lengths(index, stop=header.row or 0):
                raise self._second_table(header.row or 0)
            if is_number(body.height(index)) and not self._is_letterhead(index):
                last = max(i for i in range(header.row or header.body) if is_number(body.height(i)))
                what = f"{shown(label or body.height(index))} may be a sample above the header"
                choice = rows_choice(last + 1, self.span.stop, f"the table is under row {last + 1}")
                raise self._refusal(index, f"{what}; if it is, move it down", [choice])
            body.skipped[index] = Skip.ABOVE
        elif index != header.row:
            body.skipped[index] = Skip.UNITS if any(map(names.is_unit, row)) else Skip.HEADER
        elif not any(names.height_rank(cell) or names.id_rank(cell) for cell in row):
            # Only its place makes this row a header, so a person should see that it was one.
            if has_digit(label) and body.ids.match(label):
                raise self._lacks_height(index)
            body.skipped[index] = Skip.HEADER

    def _is_letterhead(self, index: int) -> bool:
        """The number is a field's value or a true summary, or no sample has such a row."""
        body, label = self.body, self.body.label(index)
        before = filled(self.rows[index][: body.columns.height])
        texts = [str(cell) for cell in before if not is_number(cell)]
        if not texts or body.ids.match(label.rstrip(": ")):
            return False
        claim = claim_of(label)
        if any(text.endswith((":", "=")) for text in texts) or (
            claim and self._holds(index, claim.statistic, body.plain)
        ):
            return True
        others = body.other_measures(index)
        misfit = any(not is_number(cell) and not names.is_missing_mark(cell) for cell in others)
        named = any(map(labels.is_field, texts))
        return not has_digit(texts[0]) and (named or (misfit and body.ids.are_codes))

    def _reason_to_skip(self, index: int) -> Skip | None:
        """Judge a row under the header. None means that it is a sample."""
        body = self.body
        if not body.own_cells(index):
            return Skip.BESIDE
        if reason := self._proof_of_repeat(index):
            return reason
        if is_number(body.height(index)):
            reason = self._proof_for_number(index)
            if reason is None and self._is_doubtful(index):
                self._ask_about(index)
            return reason
        reason = self._proof_for_text(index)
        if body.samples and self._starts_table(index, proved=reason is not None):
            raise self._second_table(index)
        if reason is None:
            raise self._lacks_height(index)
        return reason

    def _proof_of_repeat(self, index: int) -> Skip | None:
        """A printed table repeats its top on each page. After a title or a sum, it is a new one."""
        body, row = self.body, self.rows[index]
        header = [] if body.header.row is None else self.rows[body.header.row]
        same = all(cell in ("", cell_at(header, column)) for column, cell in enumerate(row))
        if not same or body.height(index) == "":
            return self.top.get(tuple(filled(row)))
        if body.samples and body.plain and not body.in_tail(index):
            gap, first = body.gap_before(index), body.label(body.samples[0])
            closed = Skip.SUMMARY in gap or (Skip.NOTE in gap and Skip.PAGE_BREAK not in gap)
            restarts = "" != first == body.label(body.plain[bisect(body.plain, index)])
            if closed or (restarts and Skip.EMPTY in gap):
                raise self._second_table(index)
        return Skip.REPEATED

    def _proof_for_number(self, index: int) -> Skip | None:
        body, label = self.body, self.body.label(index)
        if claim := claim_of(label):
            return Skip.SUMMARY if self._is_summary(index, claim) else None
        if body.ids.match(label):
            return None
        below = self.rows[index + 1 : index + 3]
        if labels.is_page(label) and any(tuple(filled(row)) in self.top for row in below):
            return Skip.PAGE_BREAK
        set_apart = body.in_tail(index) and (body.gap_before(index) or label.endswith(":"))
        return Skip.NOTE if set_apart and labels.is_field(label) else None

    def _is_summary(self, index: int, claim: labels.Claim) -> bool:
        """A summary's value is that statistic. A label such as `Max` needs company as well."""
        body, count = self.body, len(self.body.samples)
        tail, gap = body.in_tail(index), body.gap_before(index)
        if claim.wording is not Wording.SURE and not (tail and Skip.SUMMARY in gap):
            leads = index + 1 < len(self.rows) and claim_of(body.label(index + 1))
            set_apart = Skip.SUMMARY in gap or (tail and (gap or body.ids.are_codes))
            company = leads or set_apart or claim.wording is Wording.PHRASE
            like_ids = claim.wording is Wording.NUMBERED or body.ids.match(body.label(index))
            # Such a label may come a million times, and each would add up its group.
            costly = count - self.group.stop > _LONGEST_GROUP and index < len(self.rows) - _NEAR
            if not company or like_ids or costly or not body.plain:
                return False
        group = slice(self.group.stop, count) if count > self.group.stop else self.group
        tried = (body.samples[group], body.samples or body.plain)
        if proved := any(self._holds(index, claim.statistic, rows) for rows in tried):
            self.group = group
        return proved

    def _holds(self, index: int, statistic: str, rows: list[int]) -> bool:
        return is_statistic(self.body.height(index), statistic, map(self.body.height, rows))

    def _is_doubtful(self, index: int) -> bool:
        """Return True if the row's label, place or value suggests that it is no sample."""
        body, label, gap = self.body, self.body.label(index), self.body.gap_before(index)
        claim, tail = claim_of(label), body.in_tail(index)
        if claim and (claim.wording is Wording.SURE or (tail and Skip.SUMMARY in gap)):
            return True
        if body.plain and not labels.is_ordinary(label) and not body.ids.match(label):
            if claim:
                apart, recent = body.ids.are_codes and bool(gap), body.samples[-_LONGEST_GROUP:]
                suspect = tail and (apart or self._holds(index, claim.statistic, recent))
                return suspect or (not tail and bool(recent) and self._stands_out(index))
            at_edge = tail or bool(gap) or not body.samples
            odd = (tail and bool(gap)) or (body.ids.are_codes and at_edge and ": " not in label)
            return odd or labels.is_comment(label) or label.endswith(":")
        if not body.samples:
            # With no header above it, `id | 28` or `Height | 300` may be one.
            named = names.id_rank(label) > 1 or labels.is_field(label)
            lone = len(body.plain) > 1 and label != body.label(body.plain[1])
            return body.header.row is None and named and lone
        return bool(body.plain) and self._stands_out(index)

    def _stands_out(self, index: int) -> bool:
        """Find summaries and notes whose words we don't know, by how they differ from samples."""
        body, label, gap = self.body, self.body.label(index), self.body.gap_before(index)
        before, worded = body.samples[-_NEAR:], index in body.with_statistic_word
        at_foot = index >= body.plain[-_NEAR:][0]
        if not (worded or at_foot or index == self.last_block or Skip.SUMMARY in gap):
            return False
        earlier = body.patterns(before)
        if earlier.match(label) or (has_digit(label) and earlier.resemble(label)):
            return False
        if Skip.SUMMARY in gap:
            return Skip.NOTE not in gap
        set_apart = index == self.last_block and not body.gap_before(before[-1])
        if label:
            word = earlier.are_codes and not has_digit(label)
            # From here on the table has words in place of codes.
            odd = word and len(label) > 1 and not has_digit(body.label(body.plain[-1]))
            narrow = all(len(body.own_cells(index)) < len(body.own_cells(i)) for i in before)
            footer = odd or (narrow and not earlier.resemble(label))
            if (word and worded) or (set_apart and footer):
                return True
        else:
            last = index == body.plain[-1] and len(before) > 1
            has_ids = all(map(body.label, before))
            if last and has_ids and gap:
                return True
            new = body.height(index) not in map(body.height, before)
            odd = worded or (last and (has_ids or (set_apart and new)))
        guesses = ("mean", "total") if odd and len(before) > 1 else ()
        return any(self._holds(index, statistic, body.samples) for statistic in guesses)

    def _proof_for_text(self, index: int) -> Skip | None:
        body = self.body
        cells, height, ids = body.own_cells(index), body.height(index), body.ids
        label, measured = body.label(index), any(map(is_number, body.other_measures(index)))
        if not label and height == "" and body.columns.id is not None and not measured:
            return Skip.NOTE
        label = label or str(cells[0])
        # `S3 (broken)` is a remark where S3 has a row of its own, and otherwise it is that row.
        leading = ids.leading_id(label)
        if ids.match(label) or (leading and leading not in body.plain_labels):
            return None
        claim, gap = claim_of(label.partition(":")[0]), body.gap_before(index)
        if claim and (claim.wording is Wording.SURE or ":" in label or Skip.SUMMARY in gap):
            return Skip.SUMMARY
        tail, lone = body.in_tail(index), len(cells) == 1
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
        if tail and gap and names.height_rank(height) == names.EXACT:
            return Skip.HEADER
        if unlike and ((tail and gap) or (alone and ids.too_wordy(label))):
            return Skip.NOTE
        titles_list = body.header.row is None and index == body.header.body
        return Skip.ABOVE if titles_list and alone and unlike else None

    def _starts_table(self, index: int, *, proved: bool) -> bool:
        body, cells = self.body, self.body.own_cells(index)
        if body.in_tail(index):
            return self._heads_lengths(index, stop=len(self.rows))
        named = is_names_row(cells) and not any(map(names.is_missing_mark, cells))
        # A sample with a remark for its height would hardly have one in every other column too.
        others = body.other_measures(index)
        apart = bool(
            body.gap_before(index)
            or names.height_rank(body.height(index))
            or (others and all(others))
        )
        return named and apart and not proved and not body.ids.match(body.label(index))

    def _heads_lengths(self, index: int, stop: int) -> bool:
        """Return True for a header with heights or lengths under it, in whatever column."""
        body, row = self.body, self.rows[index][:MAX_COLUMNS]
        lower = range(index + 1, min(index + 4, stop))
        below = [self.rows[i] for i in lower if not claim_of(body.label(i))]
        # A letterhead may give one length under such a name, but not a column of them.
        enough = 1 if any(names.id_rank(cell) > 1 for cell in row) else 2
        named = (column for column, cell in enumerate(row) if names.names_length(cell))
        return not any(map(is_number, row)) and any(
            sum(is_number(cell_at(other, column)) for other in below) >= enough for column in named
        )

    def _second_table(self, index: int) -> Refusal:
        upper = rows_choice(self.span.start, index, "the upper table")
        lower = rows_choice(index, self.span.stop, "the lower table")
        return self._refusal(index, "a second table starts here", [upper, lower])

    def _lacks_height(self, index: int) -> Refusal:
        body, height = self.body, self.body.height(index)
        if height == "":
            label = body.label(index) or body.own_cells(index)[0]
            what = f"{shown(label)} has no height; fill it in, or remove the row"
        else:
            what = f"the height {shown(height)} is not a number; correct it, or remove the row"
        return body.grid.fault(index, what)

    def _ask_about(self, index: int) -> None:
        """Refuse a doubtful row, unless `rows` ends on the last sample and so vouches for it."""
        body, span, claim = self.body, self.span, claim_of(self.body.label(index))
        name = shown(body.label(index) or body.height(index))
        last = next(i for i in reversed(range(len(self.rows))) if is_number(body.height(i)))
        # Among K-1 and K-2, no range of rows makes a sample of `Mean`.
        may_take = not (claim and claim.wording is Wording.SURE and body.ids.are_codes)
        if may_take and last + 1 == span.stop:
            body.grid.warnings.append(f"{name} in {body.grid.place(index)} counts as a sample.")
            return
        choices = [rows_choice(span.start, last + 1, "it is a sample")] if may_take else []
        # Cutting the table here must not lose rows that look like its samples.
        later = (body.label(i) for i in body.plain if i > index)
        coded = body.patterns(body.samples[-_NEAR:]).are_codes
        if not body.samples and index < last:
            choices.append(rows_choice(index + 1, span.stop, "the table starts under it"))
        elif body.samples and all(
            coded and len(text) > 1 and not has_digit(text) for text in later
        ):
            choices.append(rows_choice(span.start, index, "the table ends above it"))
        doubt = "a summary" if claim else "a note or a summary"
        what = f"{name} may be a sample or {doubt}; correct, rename or remove it"
        raise self._refusal(index, what, choices)

    def _refusal(self, index: int, what: str, choices: list[Choice]) -> Refusal:
        # `rows` can't choose among cells that were stood upright.
        usable = [] if self.body.grid.turned_from else choices
        return question(f"{self.body.grid.place(index)}: {what}", usable, "invalid_input")
