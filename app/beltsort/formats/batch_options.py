"""What may come with a batch, in its JSON or as text in a query or on the command line."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, get_args

from beltsort.errors import invalid
from beltsort.formats.json_text import describe, read_object, text_field, whole_number
from beltsort.planning import Minimize, Strategy

_METADATA_BYTES = 4096
_METADATA_DEPTH = 32


@dataclass(frozen=True, kw_only=True)
class BatchOptions:
    """None means that it was not given."""

    strategy: Strategy | None = None
    reach: int | None = None
    minimize: Minimize | None = None
    label: str | None = None
    arm: str | None = None
    metadata: dict[str, Any] | None = None


BATCH_OPTIONS = tuple(option.name for option in fields(BatchOptions))


def batch_options(as_text: Mapping[str, str], in_json: Mapping[str, Any]) -> BatchOptions:
    given = {name: _from_text(name, text) for name, text in as_text.items()}
    for name, value in in_json.items():
        if given.setdefault(name, value) != value:
            raise invalid(f"{name} is given twice, in the JSON and beside it. Keep one.")
    strategy, minimize = _choice(given, "strategy", Strategy), _choice(given, "minimize", Minimize)
    if strategy == "selection" and minimize:
        raise invalid("selection is one fixed plan, so it can't minimize. Leave one of them out.")
    return BatchOptions(
        strategy=strategy,
        reach=whole_number(given["reach"], "reach", 2) if "reach" in given else None,
        minimize=minimize,
        label=text_field(given.get("label"), "label"),
        arm=text_field(given.get("arm"), "arm"),
        metadata=_metadata(given["metadata"]) if "metadata" in given else None,
    )


def _from_text(name: str, text: str) -> object:
    if name == "reach" and re.fullmatch("[0-9]{1,12}", text):
        return int(text)
    if name == "metadata":
        wrapped = f'{{"metadata":{text}}}'.encode(errors="surrogatepass")
        return read_object(wrapped, ("metadata",), 'metadata={"order": 7}').get("metadata")
    return text


def _choice(given: Mapping[str, Any], name: str, choices: object) -> Any:
    value = given.get(name)
    if value is not None and value not in get_args(choices):
        raise invalid(f"{name} is {describe(value)}. Use {' or '.join(get_args(choices))}.")
    return value


def _metadata(value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise invalid(
            f'metadata is {describe(value)}. It must be an object, such as {{"order": 7}}'
        )
    level: list[Any] = [value]
    for _ in range(_METADATA_DEPTH):
        nested = (each.values() if isinstance(each, dict) else each for each in level)
        level = [inner for each in nested for inner in each if isinstance(inner, dict | list)]
    if level:
        raise invalid(f"metadata is nested more than {_METADATA_DEPTH} deep. Flatten it.")
    try:
        size = len(
            json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode()
        )
    except (TypeError, ValueError):
        raise invalid(
            "metadata holds a number that is not finite or far too long, or half a surrogate "
            "pair. Remove it."
        ) from None
    if size > _METADATA_BYTES:
        raise invalid(f"metadata takes {size:,} bytes. Shorten it to {_METADATA_BYTES:,}.")
    return value
