"""The API's models, shared by the service and the client."""

from beltsort.schemas.arms import (
    ArmAnswer,
    ArmStatus,
    ArmTiming,
    HeldStop,
    ResetRequest,
    Stopped,
    StopRequest,
)
from beltsort.schemas.batches import BatchRequest, Sample
from beltsort.schemas.common import Caller, Choice, Health, Model, Note, Page, Problem, Ready
from beltsort.schemas.jobs import (
    BeltPage,
    BeltSample,
    Event,
    JobStatus,
    MoveRecord,
    Progress,
    Reason,
    RemovedSample,
    Resolution,
)
from beltsort.schemas.plans import Arrivals, Inversions, Plan, SkippedRow, Source, StrictPlan
from beltsort.schemas.readings import (
    Checked,
    CheckRequest,
    CheckResult,
    Mismatch,
    Reading,
    StartRequest,
    StoredReading,
)
from beltsort.schemas.report import Report, ReportedArm, ReportedSample
from beltsort.schemas.stats import Stats

__all__ = [
    "ArmAnswer",
    "ArmStatus",
    "ArmTiming",
    "Arrivals",
    "BatchRequest",
    "BeltPage",
    "BeltSample",
    "Caller",
    "CheckRequest",
    "CheckResult",
    "Checked",
    "Choice",
    "Event",
    "Health",
    "HeldStop",
    "Inversions",
    "JobStatus",
    "Mismatch",
    "Model",
    "MoveRecord",
    "Note",
    "Page",
    "Plan",
    "Problem",
    "Progress",
    "Reading",
    "Ready",
    "Reason",
    "RemovedSample",
    "Report",
    "ReportedArm",
    "ReportedSample",
    "ResetRequest",
    "Resolution",
    "Sample",
    "SkippedRow",
    "Source",
    "StartRequest",
    "Stats",
    "StopRequest",
    "Stopped",
    "StoredReading",
    "StrictPlan",
]
