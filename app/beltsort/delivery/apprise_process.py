"""The program that sends one alert.

Apprise reads an answer to its end and can't be interrupted. In a process of its own it can be held
to limits of time and memory, and it takes none of the service's.
"""

import faulthandler
import json
import sys
from contextlib import suppress

NOT_SENT, NOT_INSTALLED, BAD_URL = 1, 3, 4
_MEMORY_BYTES = 256 * 2**20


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
    sender = apprise.Apprise()
    if not sender.add(order["url"]):
        return BAD_URL
    if order["alert"] is None:
        return 0
    title, body, level = order["alert"]
    # Told that it is plain text, Apprise escapes it for services that take HTML or Markdown.
    sent = sender.notify(body, title, level, body_format=apprise.NotifyFormat.TEXT)
    return 0 if sent else NOT_SENT


if __name__ == "__main__":
    sys.exit(main())
