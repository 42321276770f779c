"""The service's codes and syntax reach an operator as plain words."""

import ast
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

import beltsort
from tests.dashboard.screen import button
from tests.support.belts import EXAMPLE, simulator

SERVICE_WORDS = "import('./dashboard/parts/terms.js').then(terms => terms.SERVICE_WORDS)"
RAW = re.compile(r"[a-z]_[a-z]|`|\blocal\b(?! user)")


def texts_in(path):
    """A module's strings, but for its docstrings."""
    nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    constants = [n.value for n in nodes if isinstance(n, ast.Constant) and n not in docstrings]
    return [value for value in constants if isinstance(value, str)]


def test_the_service_still_says_each_phrase_that_the_page_looks_for(tray, visit):
    phrases = visit(tray.lab.url).page.evaluate(SERVICE_WORDS)
    modules = Path(beltsort.__file__).parent.rglob("*.py")
    texts = "\n".join(text for path in modules for text in texts_in(path))
    assert phrases
    gone = [phrase for phrase in phrases if phrase not in texts]
    assert not gone, "Change or delete these in dashboard/parts/terms.js."


@pytest.mark.slow
def test_a_rehearsal_shows_no_code_on_the_card_or_in_the_events(serve, visit):
    server = serve(simulator(jam_at_move=2))
    job = server.submit(EXAMPLE)
    server.until(job, "needs_attention")
    screen = visit(server.url)
    message = screen.arm("sim").locator(".message")
    expect(message).to_contain_text("jammed")
    expect(message).not_to_contain_text(RAW)

    server.act(job, "resolve", move=2, outcome="not_done")
    server.act(job, "cancel")
    server.post("/v1/arms/sim/stop", lock=True, note="Ask by local phone")
    expect(message).to_contain_text('"Ask by local phone"')
    assert not RAW.search(message.inner_text().replace("Ask by local phone", ""))

    screen.page.goto(f"{server.url}/#job/{job}")
    expect(button(screen.dialog, "Check")).to_be_enabled()
    events = screen.dialog.locator("tbody")
    expect(events).to_contain_text(re.compile("Needs attention.*jammed.*Cancelled.*By request."))
    assert not RAW.search(events.inner_text())
