"""Today's client reads the answers of a later release, whose closed lists have grown."""

import json

import httpx
import pytest

from beltsort import schemas
from beltsort.client import ApiError
from beltsort.client.answers import parsed
from beltsort.jobs.model import ReasonCode, State
from beltsort.schemas import ArmStatus, JobStatus, Model, Page
from beltsort.schemas.common import Body

ANSWERS = [
    kind
    for kind in map(vars(schemas).get, schemas.__all__)
    if isinstance(kind, type) and issubclass(kind, Model) and not issubclass(kind, Body)
    if kind not in (Model, Page)
]
JOB = JobStatus.model_json_schema()["examples"][0]


def read(kind, fields):
    return parsed(kind, httpx.Response(200, json=fields))


def with_new_words(schema, definitions):
    """A value for this JSON schema, with a word that no release knows in every closed list."""
    if "$ref" in schema:
        return with_new_words(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    if "anyOf" in schema:
        return with_new_words(schema["anyOf"][0], definitions)
    if "enum" in schema or "const" in schema:
        return "from_the_future"
    if schema.get("type") == "array":
        items = schema.get("prefixItems") or [schema["items"]]
        return [with_new_words(item, definitions) for item in items]
    if schema.get("type") == "object":
        fields = schema.get("properties", {})
        return {name: with_new_words(field, definitions) for name, field in fields.items()}
    if schema.get("format") == "date-time":
        return "2026-03-19T09:30:00Z"
    return {"string": "text", "boolean": True}.get(schema.get("type"), 2)


@pytest.mark.parametrize("kind", [*ANSWERS, Page[ArmStatus]], ids=lambda kind: kind.__name__)
def test_every_closed_list_takes_a_new_word_and_gives_it_back(kind):
    schema = kind.model_json_schema()
    fields = with_new_words(schema, schema.get("$defs"))
    assert json.loads(read(kind, fields).model_dump_json()) == fields


def test_a_new_state_is_a_state_that_is_not_final():
    job = read(JobStatus, JOB | {"state": "checking"})
    assert isinstance(job.state, State)
    assert (job.state, job.state.value, f"{job.state}") == ("checking",) * 3
    assert job.state.final is False
    assert "checking" not in list(State)


def test_known_values_keep_their_types_beside_a_new_one():
    known = JOB | {"state": "failed", "reason": {"code": "out_of_reach", "message": "Too long."}}
    job = read(JobStatus, known | {"actions": ["cancel", "check"], "later_field": 1})
    assert job.state is State.FAILED
    assert job.state.final
    assert job.reason.code is ReasonCode.OUT_OF_REACH
    assert job == read(JobStatus, known).model_copy(update={"actions": ["cancel", "check"]})


@pytest.mark.parametrize(
    "fault", [{"state": 3}, {"state": None}, {"actions": [{}]}, {"progress": {}}, {"id": None}]
)
def test_a_malformed_answer_is_still_refused(fault):
    with pytest.raises(ApiError, match="not one of beltsort's"):
        read(JobStatus, JOB | {"strategy": "quickest"} | fault)
