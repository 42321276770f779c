"""The API's models, shared by the service and the client."""

from beltsort.schemas.arms import ArmAnswer, ArmStatus
from beltsort.schemas.common import Caller, Choice, Health, Model, Note, Page, Problem, Ready
from beltsort.schemas.jobs import (
    BeltPage,
    BeltSample,
    Event,
    JobStatus,
    MoveRecord,
    Progress,
    Reason,
    Resolution,
)
from beltsort.schemas.plans import (
    Arrivals,
    BatchRequest,
    Inversions,
    Plan,
    Sample,
    SkippedRow,
    Source,
)

__all__ = [
    "ArmAnswer",
    "ArmStatus",
    "Arrivals",
    "BatchRequest",
    "BeltPage",
    "BeltSample",
    "Caller",
    "Choice",
    "Event",
    "Health",
    "Inversions",
    "JobStatus",
    "Model",
    "MoveRecord",
    "Note",
    "Page",
    "Plan",
    "Problem",
    "Progress",
    "Ready",
    "Reason",
    "Resolution",
    "Sample",
    "SkippedRow",
    "Source",
]
