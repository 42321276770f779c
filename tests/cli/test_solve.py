import io
import os
import subprocess
import sys

import pytest

from beltsort.cli import main

SOLVE = [sys.executable, "-m", "beltsort", "solve"]
EXAMPLE = b"6\n3 4 5 1 6 2\n4\n3 3 2 1\n0\n"
ANSWER = b"4 6 4 5 6 6\n4 2 4 4\n"


def solve(*arguments, given=b"", **options):
    options.setdefault("stdout", subprocess.PIPE)
    done = subprocess.run([*SOLVE, *arguments], input=given, stderr=subprocess.PIPE, **options)
    return done.returncode, done.stdout, done.stderr.decode()


@pytest.fixture
def solve_here(capsysbinary, monkeypatch):
    """Like `solve`, but in this process."""

    def solve_here(*arguments, given=b""):
        monkeypatch.setattr(sys, "argv", ["beltsort", "solve", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(given)))
        with pytest.raises(SystemExit) as ending:
            main()
        out, err = capsysbinary.readouterr()
        return ending.value.code, out, err.decode()

    return solve_here


def test_standard_input_or_a_file(solve_here, tmp_path):
    (tmp_path / "belt.txt").write_bytes(EXAMPLE)
    assert solve_here("sort", given=EXAMPLE) == (0, ANSWER, "")
    assert solve_here("sort", "-", given=EXAMPLE) == (0, ANSWER, "")
    assert solve_here("sort", tmp_path / "belt.txt") == (0, ANSWER, "")


def test_arrivals(solve_here):
    assert solve_here("arrivals", given=b"3\n2\n0\n0\n0\n") == (0, b"2,3,1\n", "")


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ([], "usage: "),
        (["shuffle"], "usage: "),
        (["sort", "one", "two"], "usage: "),
        (["sort", "no\nsuch"], "cannot read 'no\\nsuch'"),
        (["sort", "."], "cannot read '.'"),
        (["sort"], "Scenario 2, line 4: height 2, 'x'"),
    ],
)
def test_a_fault_gives_one_line_and_no_part_of_the_answer(solve_here, arguments, said):
    status, answer, message = solve_here(*arguments, given=b"1\n5\n2\n1 x\n0\n")
    assert (status, answer) == (2, b"")
    assert message.startswith(f"beltsort: {said}")
    assert message.count("\n") == 1


def test_a_reader_that_has_left_is_no_error():
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "wb") as pipe:
        assert solve("sort", given=EXAMPLE, stdout=pipe) == (0, None, "")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_is_an_error():
    with open("/dev/full", "wb") as full:
        status, _, message = solve("sort", given=EXAMPLE, stdout=full)
    assert status == 1
    assert message.startswith("beltsort: cannot write the answer")


def test_nothing_heavy_is_imported():
    _, answer, log = solve("sort", given=EXAMPLE, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.split("|")[-1].strip().split(".")[0].lower() for line in log.splitlines()}
    assert answer == ANSWER
    assert "beltsort" in imported
    assert not imported & {"asyncio", "cython", "fastapi", "pydantic", "sqlalchemy", "typer"}


@pytest.mark.parametrize(("stream", "status"), [(0, 2), (1, 1)])
def test_a_closed_stream_gets_one_line(stream, status):
    code, _, message = solve("sort", given=EXAMPLE, preexec_fn=lambda: os.close(stream))
    assert (code, message.count("\n"), "closed" in message) == (status, 1, True)
