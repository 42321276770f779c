import json
import re
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest

from beltsort.errors import STATUS_OF
from beltsort.jobs.lifecycle import TRANSITIONS
from beltsort.jobs.model import STATE_OF, Phase, ReasonCode
from tests.support.tools import require

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize(
    ("page", "config"),
    [
        *((page, None) for page in ("README.md", "docs/api.md", "docs/sheets.md")),
        ("docs/recovery.md", "examples/simulated.toml"),
    ],
)
@pytest.mark.slow
def test_the_curl_lines_answer_as_their_comments_say(serve, page, config):
    require("curl")
    server = serve((ROOT / config).read_text() if config else "")
    lines = re.findall(r"^(curl .*?)(?: +# (.*))?$", (ROOT / page).read_text(), re.MULTILINE)
    assert lines
    job = None
    for line, promised in lines:
        line = line.replace("localhost:8000", f"localhost:{server.port}").replace("/ID", f"/{job}")
        answer = subprocess.check_output(f"{line} -sSf --noproxy '*'", shell=True, cwd=ROOT)
        assert promised in answer.decode(), line
        job = json.loads(answer).get("id", job)


def test_the_lifecycle_is_drawn_from_its_table():
    arrows = defaultdict(dict)
    for phase, ways in TRANSITIONS.items():
        for trigger, target in ways.items():
            if STATE_OF[phase] is not STATE_OF[target]:
                arrows[f"    {STATE_OF[phase]} --> {STATE_OF[target]}"][trigger] = None
    drawn = "".join(f"{arrow}: {', '.join(triggers)}\n" for arrow, triggers in arrows.items())
    page = (ROOT / "docs/architecture.md").read_text()
    assert f"[*] --> queued\n{drawn}```" in page, drawn
    assert [phase for phase in Phase if f"`{phase}`" not in page] == []


def test_every_code_is_documented():
    page = (ROOT / "docs/api.md").read_text()
    assert [code for code in (*STATUS_OF, *ReasonCode) if f"`{code}`" not in page] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        target = page.parent / (path or page.name)
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
