"""The service's codes and syntax reach an operator as plain words."""

import re

import pytest
from playwright.sync_api import expect

from tests.dashboard.screen import button
from tests.support.belts import EXAMPLE, simulator

RAW = re.compile(r"[a-z]_[a-z]|`")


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
    server.post("/v1/arms/sim/stop", lock=True, note="New pads")
    expect(message).to_contain_text("New pads")
    assert not RAW.search(message.inner_text())

    screen.page.goto(f"{server.url}/#job/{job}")
    expect(button(screen.dialog, "Check")).to_be_enabled()
    events = screen.dialog.locator("tbody")
    expect(events).to_contain_text(re.compile("Needs attention.*jammed.*Cancelled.*By request."))
    assert not RAW.search(events.inner_text())
