"""Tell what a body is, and read it as a batch: JSON or a sheet, raw or in a form."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields

from beltsort.errors import invalid, quoted
from beltsort.formats.batch import Batch, SheetOptions
from beltsort.formats.batch_options import BATCH_OPTIONS, BatchOptions, batch_options
from beltsort.formats.json_requests import read_batch
from beltsort.formats.json_text import text_field
from beltsort.formats.sheets import is_workbook, read_sheet

SHEET_OPTIONS = tuple(option.name for option in fields(SheetOptions))

# At the start of any line: behind a comment or a code fence it is broken JSON, and no sheet.
_JSON_OBJECT = re.compile(r'^[ \t]*\{\s*"[^"\n]*"\s*:', re.MULTILINE)
_JSON_START = re.compile(r'\{|\[\s*(?:[][{"0-9-]|$)')
_BRACKETED_TITLE = re.compile(r'[{\[][^][{}",:\n]+[]}]\s*\S')


@dataclass(frozen=True)
class Upload:
    """A body or a file, not yet read."""

    data: bytes
    content_type: str = ""
    # From the query or the command line: any of BATCH_OPTIONS and SHEET_OPTIONS.
    options: Mapping[str, str] = field(default_factory=dict)

    @property
    def media_type(self) -> str:
        return self.content_type.partition(";")[0].strip().lower()

    @property
    def is_form(self) -> bool:
        return self.media_type == "multipart/form-data"

    @property
    def may_be_glued(self) -> bool:
        """`curl -d @file` strips line ends, which joins numbers: 3, 4 and 5 arrive as 345."""
        text = self.data.strip()
        form = self.media_type == "application/x-www-form-urlencoded"
        return form and b"\n" not in text and b"\r" not in text


@dataclass(frozen=True)
class Submission:
    """An upload that has samples."""

    batch: Batch
    options: BatchOptions


@dataclass(frozen=True)
class Continuation:
    """An upload that asks for the belt of an earlier job."""

    from_job: str
    options: BatchOptions


def line_ends_lost(content_type: str) -> Exception:
    return invalid(
        "The body is one line and not JSON. `curl -d` strips line ends and glues numbers together: "
        f"send a file with --data-binary @FILE -H 'Content-Type: {content_type}'."
    )


def unwrapped(upload: Upload) -> Upload:
    """A form's field `file`, or else the upload itself."""
    if not upload.is_form:
        return upload
    from beltsort.formats.form import file_field

    return Upload(file_field(upload.data, upload.content_type), options=upload.options)


def read_upload(upload: Upload) -> Submission:
    submission = read_job_upload(upload)
    if isinstance(submission, Continuation):
        raise invalid("from_job is for submitting a job. To see a plan, send the samples.")
    return submission


def read_job_upload(upload: Upload) -> Submission | Continuation:
    upload = unwrapped(upload)
    given = dict(upload.options)
    for_sheet = {name: text_field(given.pop(name), name) for name in SHEET_OPTIONS if name in given}
    if unknown := set(given).difference(BATCH_OPTIONS):
        known = ", ".join(BATCH_OPTIONS + SHEET_OPTIONS)
        raise invalid(f"{quoted(min(unknown))} is not an option. Use {known}.")
    if not upload.data.strip():
        raise invalid('There are no samples. Send a sheet, or JSON such as {"heights": [3, 1, 2]}')

    if not _is_json(upload):
        if upload.may_be_glued:
            raise line_ends_lost("text/csv")
        options = batch_options(given, {})
        return Submission(read_sheet(upload.data, SheetOptions(**for_sheet)), options)
    if for_sheet:
        raise invalid(f"{min(for_sheet)} is an option for sheets, and this is JSON. Leave it out.")
    batch, in_json = read_batch(upload.data)
    options = batch_options(given, in_json)
    return Continuation(batch, options) if isinstance(batch, str) else Submission(batch, options)


def _is_json(upload: Upload) -> bool:
    if is_workbook(upload.data):
        return False
    head = upload.data[:4096].decode(json.detect_encoding(upload.data), "ignore").lstrip()
    if upload.media_type.endswith("json") or _JSON_OBJECT.search(head):
        return True
    return bool(_JSON_START.match(head)) and not _BRACKETED_TITLE.match(head)
