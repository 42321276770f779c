from tests.support.belts import EXAMPLE


def test_statistics_come_as_a_table_as_json_and_as_csv(at_lab, lab):
    lab.until(lab.submit(EXAMPLE, arm="quick"), "succeeded")
    items = lab.get("/v1/stats", arm="quick", by="week")["items"]
    words = ("stats", "--arm", "quick", "--by", "week")
    assert at_lab(*words, "--json").json == items
    begins = [str(items[0][key]) for key in ("period", "arm", "jobs", "succeeded")]
    assert at_lab(*words).out.splitlines()[1].split()[:4] == begins
    assert at_lab(*words, "--csv").out.splitlines()[1].startswith(f"quick,{begins[0]},{begins[2]}")
    assert at_lab("stats", "--until", "2020-01-01", "--json").json == []
    assert "since" in at_lab("stats", "--since", "soon", status=2).err
    assert "no arm" in at_lab("stats", "--arm", "absent", status=2).err


def test_lists_take_two_times(at_lab, lab):
    jobs = [lab.until(lab.submit(EXAMPLE, arm="quick"), "succeeded") for _ in range(3)]
    bounds = ("--arm", "quick", "--since", jobs[1]["created_at"], "--until", jobs[2]["created_at"])
    assert [job["id"] for job in at_lab("jobs", "list", *bounds, "--json").json] == [jobs[1]["id"]]
    events = at_lab("jobs", "events", *bounds, "--json").json
    assert {event["job"] for event in events} == {jobs[1]["id"]}


def test_a_report_comes_as_a_page_or_as_json(at_lab, lab, tmp_path):
    job = lab.until(lab.submit(EXAMPLE, arm="quick", label="Ž 7"), "succeeded")["id"]
    assert "<h1>Sorting report: Ž 7</h1>" in at_lab("jobs", "report", job).out
    assert at_lab("jobs", "report", job, "-o", tmp_path / "tray.html").out == ""
    assert "Not verified" in (tmp_path / "tray.html").read_text(encoding="utf-8")
    assert at_lab("jobs", "report", job, "--json").json["job"] == lab.status(job)
    assert "no job" in at_lab("jobs", "report", "absent", status=2).err
