"""The program that sends one alert. If that fails, it prints any HTTP status that says why.

Apprise reads an answer to its end and can't be interrupted. In a process of its own it can be held
to limits of time and memory, and it takes none of the service's.
"""

import faulthandler
import json
import re
import sys
from contextlib import suppress
from typing import Any

NOT_SENT, NOT_INSTALLED, BAD_URL = 1, 3, 4
_MEMORY_BYTES = 256 * 2**20
# These show every message as Markdown, although Apprise sends them plain text as it is.
_ALWAYS_MARKDOWN = (
    "Mattermost", "Discord", "Zulip", "Guilded", "Stoat", "Fluxer", "Ryver", "Nextcloud Talk",
)  # fmt: skip


def main() -> int:
    order = json.load(sys.stdin)
    # The service ends it sooner, unless the service itself has been killed.
    faulthandler.dump_traceback_later(order["seconds"] + 1, exit=True)
    if sys.platform == "linux":
        import resource

        # A lower limit may be in force already.
        with suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY_BYTES, _MEMORY_BYTES))
    try:
        import apprise
    except ImportError:
        return NOT_INSTALLED
    sender = apprise.Apprise(asset=apprise.AppriseAsset(http_redirects=False))
    if not sender.add(order["url"]):
        return BAD_URL
    if order["alert"] is None:
        return 0
    title, body, level = order["alert"]
    statuses, plain, outcome = _record_statuses(), apprise.NotifyFormat.TEXT, 0
    for service in sender:
        # Apprise would give up after 4 s, and the next try would repeat an alert that had arrived.
        service.socket_connect_timeout = service.socket_read_timeout = order["seconds"]
        raw = (
            str(service.service_name) in _ALWAYS_MARKDOWN and service.resolve_format(plain) == plain
        )
        text = re.sub(r"[\\*_~|`\[\]<>#]", r"\\\g<0>", body) if raw else body
        # Told that it is plain text, Apprise escapes it for the others that take HTML or Markdown.
        if not apprise.Apprise(service).notify(text, title, level, body_format=plain):
            outcome = NOT_SENT
    if statuses and statuses[-1] >= 300:
        print(statuses[-1], end="")
    return outcome


def _record_statuses() -> list[int]:
    """Return a list that gets the status of each HTTP answer, since Apprise tells none."""
    from requests import Session

    statuses, send = [], Session.send

    def send_and_record(*arguments: Any, **options: Any) -> Any:
        answer = send(*arguments, **options)
        statuses.append(answer.status_code)
        return answer

    Session.send = send_and_record  # type: ignore[method-assign]
    return statuses


if __name__ == "__main__":
    sys.exit(main())
