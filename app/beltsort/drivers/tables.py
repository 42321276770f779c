"""Write an arm's settings as the lines of a configuration file."""

import json
from collections.abc import Mapping
from typing import Any


def table_text(arm: str, table: Mapping[str, Any]) -> str:
    """Return the TOML of `[arms.NAME]` and the tables within it, such as its timing."""
    name = f"arms.{json.dumps(arm) if '.' in arm else arm}"
    inner = {key: value for key, value in table.items() if isinstance(value, dict)}
    tables = {name: {key: value for key, value in table.items() if key not in inner}}
    tables |= {f"{name}.{key}": value for key, value in inner.items()}
    return "\n\n".join(
        "\n".join([f"[{heading}]", *(f"{key} = {_value(value)}" for key, value in keys.items())])
        for heading, keys in tables.items()
        if keys
    )


def _value(value: object) -> str:
    if isinstance(value, str) and "\n" in value:
        return '"""\n{}"""'.format("\n".join(_value(line)[1:-1] for line in value.split("\n")))
    return json.dumps(value, ensure_ascii=False)
