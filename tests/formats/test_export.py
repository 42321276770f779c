import csv
import io

from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from beltsort.formats.export import csv_text, unescaped


@given(st.text("'\"=-+@; \t\r\na", max_size=8))
@hypothesis_settings(max_examples=1000)
def test_escaping_runs_no_formula_and_can_be_undone_exactly(text):
    [[_, cell]] = csv.reader(io.StringIO(csv_text([(1, text)], escape=True), newline=""))
    assert unescaped(cell) == text
    assert not any(part.lstrip(' "').startswith(tuple("=+-@")) for part in cell.split(";"))
