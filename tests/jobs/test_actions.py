"""The table of actions, and all that must agree with it."""

from pathlib import Path

import pytest

from beltsort.api.app import create_routes
from beltsort.api.guards import action_of
from beltsort.errors import Refusal
from beltsort.jobs.actions import ACTIONS, permit, possible_actions, require
from beltsort.jobs.model import STATE_OF, Actor, Phase
from beltsort.jobs.reasons import job_wait
from beltsort.jobs.roles import ROLES, role_may
from tests.jobs.test_lifecycle import views


def test_roles_and_routes_name_only_actions_of_the_table():
    named = {name for allowed in ROLES.values() for name in allowed or ()}
    routed = {action_of(route) for route in create_routes().routes if hasattr(route, "tags")}
    assert named | routed <= ACTIONS.keys()


def test_a_scheduler_runs_jobs_but_never_resets_resolves_or_deletes():
    scheduler = Actor(name="robot", role="scheduler")
    for name in ("submit", "start", "pause", "resume", "cancel", "check", "stop"):
        permit(scheduler, name)
    for name in ("reset", "resolve", "delete", "lock", "promote"):
        with pytest.raises(Refusal, match="operator"):
            permit(scheduler, name)


def test_what_is_listed_is_accepted_and_the_first_remedy_leads_on():
    for view in views():
        listed = possible_actions(view)
        for name in listed:
            require(view, name)
        wait = job_wait(view)
        if wait and wait.remedies and view.arm.online:
            assert wait.remedies[0] in ([*listed, "reset"] if view.arm.stopped else listed), view


def test_the_manual_has_the_table():
    rows = []
    for name, action in ACTIONS.items():
        least = next(role for role in ROLES if role_may(role, name))
        states = dict.fromkeys(STATE_OF[phase] for phase in Phase if phase in action.phases)
        when = "any" if len(states) == len(set(STATE_OF.values())) else ", ".join(states)
        rows.append(f"| `{name}` | {least} | {when} |\n".replace("|  |", "| |"))
    assert "".join(rows) in (Path(__file__).parents[2] / "docs/access.md").read_text(), "".join(
        rows
    )
