import json
import os
from pathlib import Path

import pytest

from beltsort.config import load_settings
from beltsort.delivery import build_endpoints
from beltsort.drivers.registry import build_drivers
from beltsort.errors import SetupError
from tests.support.belts import EXAMPLE

EXAMPLES = sorted((Path(__file__).parents[1] / "examples").glob("*.toml"))
HOOK = f'[webhooks.a]\nurl = "https://lims.example/belt_secret"\nsecret = "whsec_{"A" * 32}"\n'


@pytest.fixture
def load(tmp_path, monkeypatch):
    for variable in [name for name in os.environ if name.startswith("BELTSORT_")]:
        monkeypatch.delenv(variable)

    def load(text, env=(), **flags):
        file = tmp_path / "beltsort.toml"
        file.write_bytes(text if isinstance(text, bytes) else text.encode())
        for name, value in dict(env).items():
            monkeypatch.setenv(f"BELTSORT_{name}", value)
        settings = load_settings(file, **flags)
        build_endpoints(settings)
        return settings, build_drivers(settings.arms)

    return load


def test_flags_beat_variables_which_beat_the_file(load, tmp_path):
    settings, drivers = load(
        'host = "file"\nport = 1\nlog_level = "error"\ndatabase = "sqlite:///data/lab.db"\n'
        '[arms.Left-1]\ndriver = "simulated"\nmove_seconds = 1\nslots = 9\n',
        {
            "HOST": "variable",
            "PORT": "2",
            "ARMS__LEFT_1__MOVE_SECONDS": "2",
            "CORS_ORIGINS": "https://A.example:443/, http://[::1]:3000",
        },
        port=3,
    )
    assert (settings.log_level, settings.host, settings.port) == ("error", "variable", 3)
    assert settings.database == f"sqlite:///{tmp_path / 'data' / 'lab.db'}"
    assert settings.cors_origins == ["https://a.example", "http://[::1]:3000"]
    options = drivers["Left-1"].options
    assert (options.move_seconds, options.slots) == (2, 9)


@pytest.mark.parametrize(
    ("text", "env", "words"),
    [
        ("prot = 1", {}, "'prot'"),
        ("port = 70000", {}, "port"),
        ("port = \n", {}, "line 1"),
        ("", {"PROT": "1"}, "BELTSORT_PROT"),
        ("", {"PORT": "x"}, "port"),
        ('cors_origins = ["*"]', {}, "cors_origins"),
        ("[arms.a]", {}, "arms.a.driver is missing"),
        ('[arms.a]\ndriver = "kuka"', {}, "grbl, serial, simulated"),
        ("[arms.sim]\nspeed = 2", {}, "arms.sim.speed: unknown key"),
        ("[arms.sim]\nmove_seconds = nan", {}, "arms.sim.move_seconds"),
        ('[arms."a/b"]', {}, "'a/b'"),
        ('[tokens.a]\nrole = "admin"\nsha256 = "belt_secret"', {}, "tokens.a.role"),
        (HOOK.replace("whsec_", "belt_secret"), {}, "webhooks.a.secret: must be whsec_"),
        (HOOK.replace("AAAA", "A"), {}, "24 to 64"),
        (HOOK, {"WEBHOOKS__A__SECRET": "belt_secret"}, "webhooks.a.secret"),
        (HOOK.replace("https", "ftp"), {}, "webhooks.a.url"),
        (HOOK.replace(".example", ":port"), {}, "webhooks.a.url"),
        (HOOK + 'events = ["succeeded"]', {}, "the types are job.queued"),
        (HOOK + "events = []", {}, "webhooks.a.events"),
        ("[notify.a]", {}, "notify.a.url: missing"),
        ("# Höhe".encode("cp1252"), {}, "line 1 is not UTF-8"),
    ],
)
def test_a_fault_is_named_and_no_value_is_shown(load, text, env, words):
    with pytest.raises(SetupError) as caught:
        load(text, env)
    assert words in str(caught.value)
    assert "belt_secret" not in str(caught.value)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_notepad_saves_it(load, encoding):
    assert load("# Höhe\r\nport = 7\r\n".encode(encoding))[0].port == 7


@pytest.mark.parametrize("file", EXAMPLES, ids=lambda file: file.name)
def test_every_example_loads(load, file):
    assert load(file.read_bytes())[1]


def test_json_logs_name_the_job_and_arm_and_leave_polls_out(serve):
    server = serve('log_format = "json"')
    server.until(job := server.submit(EXAMPLE), "succeeded")
    for _ in range(20):
        server.status(job)
    lines = [json.loads(line) for line in server.log.read_text().splitlines()]
    about_job = [(line["arm"], line["message"]) for line in lines if line.get("job") == job]
    assert about_job == [
        ("sim", "queued by local"),
        ("sim", "running by service"),
        ("sim", "succeeded by service"),
    ]
    assert len(lines) < 10


def test_two_arms_cannot_share_a_port_however_it_is_spelled(load, tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "device")
    for ports in (
        (tmp_path / "device", tmp_path / "link"),
        ("socket://localhost:7000", "socket://127.0.0.1:7000"),
    ):
        tables = (f"[arms.a{n}]\ndriver = 'serial'\nport = '{p}'\n" for n, p in enumerate(ports))
        with pytest.raises(SetupError, match="arms a0 and a1 are both on the port"):
            load("".join(tables))
