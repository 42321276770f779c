"""Take the file out of a multipart form, as `curl -F file=@belt.csv` sends it."""

from contextlib import suppress

from python_multipart.multipart import Field, File, FormParser, parse_options_header

from beltsort.errors import invalid

_REMEDY = "Send the sheet as the only field, named file, and put options in the query."


def file_field(data: bytes, content_type: str) -> bytes:
    boundary = parse_options_header(content_type)[1].get(b"boundary")
    if not boundary:
        raise invalid(f"The form's Content-Type has no boundary. {_REMEDY}")
    parts: list[Field | File] = []
    ended: list[bool] = []

    def keep(part: Field | File) -> None:
        if parts:
            raise invalid(f"The form has several fields. {_REMEDY}")
        parts.append(part)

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
    if not parts or parts[0].field_name != b"file":
        raise invalid(f"The form has no field named file. {_REMEDY}")
    if isinstance(parts[0], Field):
        return parts[0].value or b""
    parts[0].file_object.seek(0)
    return parts[0].file_object.read()
