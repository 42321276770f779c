"""Signing in at a real provider, in a real browser."""

import re

import httpx
import pytest
from playwright.sync_api import expect

from tests.dashboard.screen import button
from tests.support.belts import simulator
from tests.support.glewlwyd import CLIENT_SECRET, PASSWORD, glewlwyd
from tests.support.provider import Provider
from tests.support.server import Server

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def provider(tmp_path_factory):
    with glewlwyd(tmp_path_factory.mktemp("provider")) as provider:
        provider.add_user("shift-a", "canteen", "lab-operators")
        provider.add_user("visitor", "canteen")
        yield provider


@pytest.fixture(scope="module")
def lab(tmp_path_factory, provider):
    config = f"""{simulator("sim")}{simulator("late")}
        [oidc]
        issuer = "{provider.issuer}"
        client_id = "beltsort"
        client_secret = "{CLIENT_SECRET}"
        scopes = []
        roles = {{ lab-operators = "operator" }}
    """
    with Server(tmp_path_factory.mktemp("lab"), config) as server:
        provider.add_client(f"{server.url}/")
        yield server


def sign_in(screen, name):
    page = screen.page
    button(screen.dialog, "Use your lab account").click()
    page.locator("#username").fill(name)
    page.locator("#password").fill(PASSWORD)
    page.locator("#loginbut").click()
    page.get_by_role("button", name="Continue").click()
    page.wait_for_url(re.compile(r"//127\.0\.0\.1"))
    # What the provider's own pages log is not ours to judge.
    screen.faults.clear()


def test_a_person_signs_in_acts_under_their_name_and_signs_out(lab, visit):
    screen = visit(f"{lab.url}/#wall")
    sign_in(screen, "shift-a")
    expect(screen.page.locator("#link")).to_have_text("Live")
    assert screen.page.url == f"{lab.url}/#wall"
    screen.page.goto(lab.url)
    expect(screen.page.locator("#who")).to_have_text("shift-a")
    screen.stop("sim").click()
    expect(screen.arm("sim")).to_contain_text("shift-a")

    button(screen.page, "Account").click()
    button(screen.dialog, "Sign out").click()
    expect(screen.page.locator("#link")).to_have_text("Sign-in needed")
    assert "eyJ" not in screen.page.evaluate("JSON.stringify([sessionStorage, localStorage])")


def test_someone_in_no_listed_group_is_told_so(lab, visit):
    screen = visit(lab.url)
    sign_in(screen, "visitor")
    expect(screen.dialog.get_by_role("alert")).to_contain_text("visitor is in no group")
    expect(screen.stop("sim")).to_have_count(0)


def test_a_link_with_a_code_signs_nobody_in(lab, visit):
    screen = visit(f"{lab.url}/?code=planted&state=planted")
    expect(screen.dialog.get_by_role("alert")).to_contain_text("not begun here")
    assert not screen.sent("POST", "sign-in")


def test_stop_outlasts_the_sign_in_and_the_provider(lab, provider, visit):
    provider.renew_key(token_seconds=10)
    provider.add_user("shift-b", "lab-operators")
    screen = visit(lab.url)
    sign_in(screen, "shift-b")
    expect(screen.stop("late")).to_be_visible()
    provider.process.kill()
    expect(screen.dialog.get_by_role("alert")).to_contain_text("STOP still works")
    screen.stop("late").click()
    expect(screen.outcome("late")).to_have_text("✓ Stopped")
    assert "arm=late stop by shift-b" in lab.log.read_text()


def test_a_sign_in_is_renewed_before_it_runs_out(serve, visit):
    with Provider() as provider:
        screen = visit(serve(provider.config()).url)

        def authorize(route):
            query = httpx.URL(route.request.url).params
            token = provider.token(10, nonce=query["nonce"], preferred_username="first")
            provider.tokens = {"id_token": token, "refresh_token": "r-1"}
            back = f"{query['redirect_uri']}?code=c&state={query['state']}"
            route.fulfill(status=302, headers={"Location": back})

        screen.page.route("**/authorization_endpoint?*", authorize)
        button(screen.dialog, "Use your lab account").click()
        expect(screen.page.locator("#who")).to_have_text("first")
        provider.tokens = {"id_token": provider.token(preferred_username="renewed")}
        expect(screen.page.locator("#who")).to_have_text("renewed")
        expect(screen.dialog).to_have_count(0)
        assert provider.grants[-1]["refresh_token"] == "r-1"
