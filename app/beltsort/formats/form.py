"""Read a multipart form, as `curl -F file=@belt.csv -F label=Cores` sends it."""

from collections.abc import Collection
from contextlib import suppress

from python_multipart.multipart import Field, File, FormParser, parse_options_header

from beltsort.errors import invalid, quoted

_REMEDY = "Send the sheet in a field named file, and each option in a field of its own name."


def read_form(data: bytes, content_type: str, options: Collection[str]) -> dict[str, bytes]:
    """Return the field `file`, and any of `options`."""
    boundary = parse_options_header(content_type)[1].get(b"boundary")
    if not boundary:
        raise invalid(f"The form's Content-Type has no boundary. {_REMEDY}")
    fields: dict[str, bytes] = {}
    ended: list[bool] = []

    def keep(part: Field | File) -> None:
        name = (part.field_name or b"").decode(errors="replace")
        if name in fields or name not in ("file", *options):
            fault = "twice" if name in fields else "that is not known"
            raise invalid(f"The form has a field {quoted(name)} {fault}. {_REMEDY}")
        if isinstance(part, Field):
            fields[name] = part.value or b""
        else:
            part.file_object.seek(0)
            fields[name] = part.file_object.read()

    # The parser's errors are ValueErrors. A form that it gives up on has not ended.
    with suppress(ValueError):
        FormParser(
            "multipart/form-data",
            on_field=keep,
            on_file=keep,
            on_end=lambda: ended.append(True),
            boundary=boundary,
            config={"MAX_MEMORY_FILE_SIZE": len(data)},
        ).write(data)
    if not ended:
        raise invalid(f"The form is broken or cut short. {_REMEDY}")
    if "file" not in fields:
        raise invalid(f"The form has no field named file. {_REMEDY}")
    return fields
