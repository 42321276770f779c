"""Log lines for people or for machines, on standard error."""

import json
import logging
from datetime import UTC, datetime


class _Formatter(logging.Formatter):
    """Records may carry `arm` and `job`, given as `extra`."""

    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        at = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        at = at.replace("+00:00", "Z")
        about = {key: name for key in ("arm", "job") if (name := getattr(record, key, None))}
        message = record.getMessage()
        if record.exc_info:
            message += "\n" + self.formatException(record.exc_info)
        if self._as_json:
            head = {"at": at, "level": record.levelname.lower(), "logger": record.name}
            return json.dumps(head | about | {"message": message})
        names = "".join(f"{key}={name} " for key, name in about.items())
        return f"{at} {record.levelname:<7} {names}{message}"


def configure_logs(level: str, log_format: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(as_json=log_format == "json"))
    # Libraries speak up only when something is wrong.
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    # An offer to upgrade a connection is simply declined, and Java makes one in every request.
    logging.getLogger("uvicorn.error").addFilter(
        lambda record: not str(record.msg).startswith(("Unsupported upgrade", "No supported WebS"))
    )
    logging.getLogger("beltsort").setLevel(level.upper())
