"""Each check finds a doctored release broken, and lets a harmless change pass."""

import json
from dataclasses import dataclass, field
from typing import Literal, TypedDict, Unpack

import pytest
from pydantic import create_model

from tests.compatibility import breaks, snapshot
from tests.compatibility.test_releases import CHECKS

GONE = object()
MODEL = "openapi components schemas"
LIST = "openapi paths /v1/jobs get"
STOP = "openapi paths /v1/arms/{name}/stop post"
SIMULATED = "settings driver~simulated properties"
RESOLVE = "commands beltsort~jobs~resolve inputs"
TEXT = {"type": "string"}
STATE = {"$ref": "#/components/schemas/State"}


def breaks_after(place, value):
    """What breaks in 1.0 once `place` holds `value`. A `~` is a space in a key, and `+` appends."""
    part, *keys, last = (word.replace("~", " ") for word in place.split())
    text = (snapshot.RELEASED / "1.0.0" / f"{part}.json").read_text()
    node = doctored = json.loads(text)
    for key in keys:
        node = node[int(key) if isinstance(node, list) else key]
    if last == "+":
        node.append(value)
    elif value is GONE:
        del node[int(last) if isinstance(node, list) else last]
    else:
        node[last] = value
    return "\n".join(CHECKS[part](json.loads(text), doctored))


@pytest.mark.parametrize(
    ("place", "value", "complaint"),
    [
        ("openapi paths /v1/me", GONE, "GET /v1/me is gone"),
        (f"{LIST} operationId", "find_jobs", "another name"),
        (f"{LIST} x-role", "operator", "higher role"),
        (f"{LIST} parameters 0", GONE, "query:state is gone"),
        (f"{LIST} parameters 0 required", True, "query:state is required"),
        (f"{LIST} parameters +", {"name": "q", "in": "query", "required": True}, "q is required"),
        (f"{LIST} parameters 0 schema", {"type": "array", "items": {"type": "integer"}}, "type"),
        (f"{LIST} parameters 4 schema maximum", 999, "another maximum"),
        (f"{LIST} parameters 4 schema default", 10, "another default"),
        (f"{LIST} parameters 3 schema pattern", "^a$", "another pattern"),
        (f"{LIST} parameters 3 schema enum", ["a"], "lost values"),
        (f"{STOP} requestBody required", True, "requires a body"),
        (f"{STOP} requestBody", GONE, "application/json is gone"),
        (f"{STOP} responses 404", GONE, "404 is gone"),
        (f"{STOP} responses 202", {}, "new success"),
        ("openapi paths /v1/jobs post responses 202 headers ETag", GONE, "lost the header"),
        (f"{MODEL} BatchRequest properties label", GONE, "label is gone"),
        (f"{MODEL} BatchRequest required", ["arm"], "arm is required"),
        (f"{MODEL} BatchRequest properties label anyOf 1", GONE, "label has another type"),
        (f"{MODEL} BatchRequest properties strategy anyOf 0 enum 0", GONE, "lost values"),
        (f"{MODEL} BatchRequest properties heights anyOf 0 minItems", 2, "another minItems"),
        (f"{MODEL} Sample properties height type", "integer", "height has another type"),
        (f"{MODEL} Note oneOf", [{"required": ["note"]}], "another oneOf"),
        (f"{MODEL} State enum +", "checking", "state has new values"),
        (f"{MODEL} ReasonCode enum +", "check_failed", "code has new values"),
        (f"{MODEL} JobStatus properties actions items enum +", "check", "actions[] has new"),
        (f"{MODEL} JobStatus properties requested anyOf 0 enum +", "stop", "requested has new"),
        (f"{MODEL} ArmStatus properties state enum", GONE, "state has new values"),
        (f"{MODEL} ArmStatus properties state enum 0", GONE, "state has lost values"),
        (f"{MODEL} Ready properties status const", "up", "status has new values"),
        (f"{MODEL} Event properties actor", GONE, "actor is gone"),
        (f"{MODEL} Event required 0", GONE, "at may be missing"),
        (f"{MODEL} Event properties at format", GONE, "another format"),
        (f"{MODEL} Event properties arm", {"anyOf": [TEXT, {"type": "null"}]}, "another type"),
        (f"{MODEL} Plan properties moves items prefixItems 1 type", "number", "another type"),
        (f"{MODEL} Problem properties code", GONE, "code is gone"),
        ("python beltsort.client.Client.stop", GONE, "stop is gone"),
        ("python beltsort.client.ApiError bases", [], "lost Exception"),
        ("python beltsort.drivers.Driver abstract +", "park", "new method park"),
        ("python beltsort.drivers.Recall values 0", GONE, "lost NOT_STARTED"),
        ("commands beltsort~jobs~pause", GONE, "pause is gone"),
        (f"{RESOLVE} --note", GONE, "lost --note"),
        (f"{RESOLVE} --note required", True, "requires --note"),
        (f"{RESOLVE} --json switch", False, "takes a value"),
        (f"{RESOLVE} --url variable", None, "does not read BELTSORT_URL"),
        (f"{RESOLVE} --url default", "http://127.0.0.1:9000", "another default"),
        (f"{RESOLVE} --outcome choices 0", GONE, "fewer choices"),
        (f"{RESOLVE} --move minimum", 2, "tighter minimum"),
        ("settings driver~grbl", GONE, "driver grbl is gone"),
        ("settings settings properties port default", 9000, "another default"),
        ("settings settings $defs Token properties role enum 0", GONE, "lost values"),
        ("settings driver~serial required +", "baud", "baud is required"),
        (f"{SIMULATED} journal", GONE, "journal is gone"),
        (f"{SIMULATED} move_seconds minimum", 0.01, "another minimum"),
        ("metrics beltsort_jobs", GONE, "is gone"),
        ("metrics beltsort_jobs labels 0", GONE, "beltsort_jobs was"),
    ],
)
def test_a_break_is_found(place, value, complaint):
    assert complaint in breaks_after(place, value)


@pytest.mark.parametrize(
    ("place", "value"),
    [
        (f"{LIST} parameters +", {"name": "q", "in": "query", "schema": TEXT}),
        (f"{LIST} parameters 0 schema", {"type": "array", "items": STATE, "default": []}),
        (f"{LIST} parameters 4 schema maximum", 5000),
        (f"{STOP} x-role", "submitter"),
        (f"{STOP} responses 409", {}),
        (f"{MODEL} BatchRequest oneOf", GONE),
        (f"{MODEL} BatchRequest properties label default", GONE),
        (f"{MODEL} BatchRequest properties strategy anyOf 0 enum +", "quickest"),
        (f"{MODEL} Note properties lock", {"type": "boolean"}),
        (f"{MODEL} Event properties id", {"type": "integer"}),
        (f"{RESOLVE} --ids", {"required": False}),
        (f"{SIMULATED} colour", TEXT),
        ("metrics beltsort_stops_total", {}),
    ],
)
def test_a_widening_passes(place, value):
    assert breaks_after(place, value) == ""


def between(old, new):
    return "\n".join(breaks.in_names(snapshot.describe("it", old), snapshot.describe("it", new)))


def plan(heights, strategy="selection", *, label=None): ...


async def plan_later(heights, strategy="selection", *, label=None): ...


class Options(TypedDict, total=False):
    label: str


def plan_with_options(heights, strategy="selection", **options: Unpack[Options]): ...


@pytest.mark.parametrize(
    ("later", "complaint"),
    [
        (lambda heights, strategy=None, *, label=None, reach=None: 0, ""),
        (plan_with_options, ""),
        (lambda heights, strategy="selection": 0, "it has lost label"),
        (
            lambda heights, strategy="fewest", *, label=None: 0,
            "it has another default for strategy",
        ),
        (lambda heights, strategy, *, label=None: 0, "it requires strategy"),
        (lambda heights, strategy=None, *, label=None, reach: 0, "it requires reach"),
        (
            lambda heights, reach=2, strategy=None, label=None: 0,
            "it has moved its positional inputs",
        ),
        (lambda heights, /, strategy=None, label=None: 0, "it does not take heights by name"),
        (plan_later, "it is called in another way"),
    ],
)
def test_a_changed_signature(later, complaint):
    assert between(plan, later) == complaint


def test_a_new_field_needs_a_default():
    model = create_model("Event", arm=(str, ...))
    assert between(model, create_model("Event", __base__=model, id=(int, 0))) == ""
    assert between(model, create_model("Event", __base__=model, id=(int, ...))) == "it requires id"

    @dataclass
    class Move:
        a: int

    @dataclass
    class Longer(Move):
        b: int

    @dataclass
    class Noted(Move):
        notes: list = field(default_factory=list)

    assert between(Move, Longer) == "it requires b"
    assert between(Move, Noted) == ""
    assert "it.b is gone" in between(Longer, Move)


def test_a_list_of_words_may_only_grow():
    assert between(Literal["a"], Literal["a", "b"]) == ""
    assert between(Literal["a", "b"], Literal["a"]) == "it has lost b"
