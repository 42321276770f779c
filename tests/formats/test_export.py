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


def test_our_own_csv_reads_back_to_the_same_samples(serve):
    ids = ["-80C-3", "+A1", "=1+1", "@x", "'-80", "it's", "a;-b", "007", "1e5", 'Ž,"3"', None]
    samples = [{"id": id, "height": 1.125 + number} for number, id in enumerate(ids)]
    samples.insert(2, None)
    server = serve()
    job = server.post("/v1/jobs", 202, samples=samples)["id"]
    file = server.http.get(f"/v1/jobs/{job}/belt?format=csv").content
    again = server.http.post("/v1/jobs", files={"file": ("belt.csv", file)})
    assert again.status_code == 202, again.text
    assert server.get(f"/v1/jobs/{again.json()['id']}/batch")["samples"] == samples
    exact = server.http.get(f"/v1/jobs/{job}/belt?format=csv&escape=none").text
    assert [row["id"] or None for row in csv.DictReader(exact.splitlines()) if row["height"]] == ids
