import json
import subprocess

import pytest

from tests.support.belts import EXAMPLE, moves_made
from tests.support.server import BELTSORT, clean_environment


def test_stop_and_reset(lab, at_lab):
    job = lab.submit(EXAMPLE, arm="stuck")
    lab.until(job, "running")
    assert "may still be moving" in at_lab("jobs", "pause", job).err
    assert at_lab("arms", "stop", "stuck", "--note", "smoke") == ("Arm stuck is stopped.\n", "")
    assert at_lab("arms", "show", "stuck", "--json").json["state"] == "stopped"
    assert "Clear the gripper" in at_lab("arms", "show", "stuck").out
    rows = [line.split()[:5] for line in at_lab("arms").out.splitlines()]
    assert ["stuck", "simulated", "stopped", "0", job] in rows
    assert "smoke" in at_lab("jobs", "events", "--arm", "stuck").out
    assert at_lab("arms", "reset", "stuck", "--json").json["state"] == "busy"
    assert moves_made(lab, "stuck") == []


@pytest.mark.parametrize("name", [[], ["nothing"], [""]])
def test_a_stop_that_names_no_arm_says_that_none_was_stopped(at_lab, name):
    assert "NO ARM WAS STOPPED" in at_lab("arms", "stop", *name, status=2).err


def test_a_stop_that_finds_no_service_points_to_the_wired_one(beltsort, nowhere):
    out, err = beltsort("arms", "stop", "sim", "--url", nowhere, status=1)
    assert out == ""
    assert "THE ARM MAY STILL BE MOVING. Use the wired emergency stop." in err


def test_only_the_arms_own_word_is_success(lab, relay, beltsort):
    def answering(action, status, **fields):
        answer = (200, json.dumps(lab.get("/v1/arms/halted") | fields))
        relay.fates = [answer] * (2 if action == "reset" else 1)
        return beltsort("arms", action, "halted", "--url", relay.url, status=status)

    for action in ("stop", "reset"):
        out, err = answering(action, 1, confirmed=False, stored=True)
        assert out == ""
        assert f"did not confirm the {action}" in err.lower()
    assert "not stored" in answering("stop", 0, confirmed=True, stored=False).err


def test_an_unconfirmed_stop_is_loud_and_an_unconfirmed_reset_leaves_it(lab, relay, beltsort):
    arm = lab.post("/v1/arms/halted/stop") | {"confirmed": False}
    arm["stopped"]["confirmed"] = False
    for words, answer in (("show halted", arm), ("list", {"items": [arm], "next_cursor": None})):
        for form, shown in (("", "stopped (UNCONFIRMED)"), ("--json", '"confirmed":false')):
            relay.fates = [(200, json.dumps(answer))]
            out, err = beltsort("arms", *f"{words} {form}".split(), "--url", relay.url)
            assert shown in out
            assert "MAY STILL BE MOVING" in err
    relay.fates, relay.seen = [(200, json.dumps(arm))] * 2, []
    assert "stays stopped" in beltsort("arms", "reset", "halted", "--url", relay.url, status=1).err
    assert [json.loads(body) for body in relay.bodies if body] == [{"stop": arm["stopped"]["id"]}]


def test_stop_imports_nothing_of_the_service(lab):
    done = subprocess.run(
        [*BELTSORT, "arms", "stop", "halted", "--url", lab.url],
        env=clean_environment(PYTHONPROFILEIMPORTTIME="1"),
        capture_output=True,
        text=True,
    )
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert done.stdout == "Arm halted is stopped.\n"
    assert "beltsort.client" in imported
    heavy = {"fastapi", "sqlalchemy", "uvicorn", "beltsort.config", "beltsort.formats"}
    assert not imported & heavy


def test_tokens_and_lock_outs(serve, beltsort, monkeypatch):
    roles = {"wall": "viewer", "lims": "submitter --may-stop", "ana": "operator", "ben": "operator"}
    made = {name: beltsort("token", name, "--role", *role.split()) for name, role in roles.items()}
    tokens = {name: ended.err.splitlines()[2] for name, ended in made.items()}
    at = "--url", serve("".join(ended.out for ended in made.values())).url

    def arms(name, *words, **expected):
        return beltsort("arms", *words, *at, "--token", tokens[name], **expected)

    assert "can stop an arm, but not reset it" in arms("lims", "show").err
    assert "NOT LOCKED OUT" in arms("lims", "stop", "--lock", status=1).err
    assert "locked out by ana" in arms("ana", "stop", "--lock", "--note", "Hands in").out
    for command in ("list", "show"):
        said = "".join(arms("ben", command))
        assert all(words in said for words in ("stopped (locked)", "by ana at 2", "Hands in"))
    assert "--force" in arms("ben", "reset", status=1).err
    seen = arms("ben", "show", "--json").json["stopped"]["id"]
    arms("ana", "stop", "--lock", "--note", "Back in")
    assert "since" in arms("ben", "reset", "--force", "--stop", seen, status=1).err
    assert "stays locked out" in arms("ana", "reset", status=1).err
    out, err = arms("ben", "reset", "--force")
    assert (out, "Hands in" in err, "Back in" in err) == ("Arm sim is reset.\n", True, True)

    secret = tokens["wall"]
    assert "--token or BELTSORT_TOKEN" in beltsort("arms", *at, status=1).err
    assert "sim" in beltsort("--token", secret, "arms", *at).out
    monkeypatch.setenv("BELTSORT_TOKEN", secret)
    for command in ("list", "show"):
        assert "this token can't stop" in beltsort("arms", command, *at).err
    refused = beltsort("arms", "stop", *at, status=1)
    assert "MAY STILL BE MOVING" in refused.err
    assert "operator" in refused.err
    for ended in (
        refused,
        beltsort("arms", "stop", "--help"),
        beltsort("arms", *at, "--token", f"{secret}2", status=1),
        beltsort("arms", *at, "--token", f"{secret}\n2", status=2),
        beltsort("arms", "list", "--url", "--token", secret, status=2),
        beltsort("arms", *at, f"--tokn={secret}", status=2),
        beltsort("arms", "--url", at[1].replace("//", f"//wall:{secret}@"), status=2),
    ):
        assert secret not in ended.out + ended.err
