"""Bound the number of connections, so that there is always room for one that brings a stop."""

import asyncio
import logging
import time
from collections import Counter, OrderedDict
from enum import StrEnum
from typing import Protocol

from beltsort.errors import SetupError

log = logging.getLogger(__name__)

MOST_CONNECTIONS = 8192
# For the large answers, such as plans, that are written whole and wait for their clients.
MOST_UNSENT_BYTES = 128 * 1024 * 1024
LOG_SECONDS = 10.0
# How long a new connection's request may be taken to be on its way.
GRACE_SECONDS = 1.0
# For the store, the arms' ports, the workers, and connections that are being opened or closed.
_OTHER_FILES = 128


class Activity(StrEnum):
    """What a connection is doing, in the order in which connections give way."""

    NEW = "had sent no request"
    IDLE = "were idle"
    READING = "were long polls or downloads"
    POSTING = "were uploads or actions"


class Peer(Protocol):
    opened_at: float

    def give_way(self) -> None:
        """Close the connection, and `leave` at once."""


class Admission:
    """Knows what each connection is doing, and closes the least useful one past the bound."""

    def __init__(self, file_limit: int) -> None:
        if file_limit < 2 * _OTHER_FILES:
            raise SetupError(
                f"only {file_limit} open files are allowed, which leaves no room for a stop; "
                f"raise that to {2 * _OTHER_FILES} or more with ulimit -n"
            )
        self._bound = min(file_limit - max(file_limit // 4, _OTHER_FILES), MOST_CONNECTIONS)
        self._activities: dict[Peer, Activity] = {}
        self._oldest_first: dict[Activity, OrderedDict[Peer, None]] = {
            activity: OrderedDict() for activity in Activity
        }
        self._unsent: dict[Peer, int] = {}
        self._unlogged: Counter[Activity] = Counter()
        self._log_is_resting = False

    def enter(self, peer: Peer) -> None:
        if len(self._activities) >= self._bound:
            activity = self._least_useful()
            next(iter(self._oldest_first[activity])).give_way()
            self._unlogged[activity] += 1
            if not self._log_is_resting:
                self._log()
        self._activities[peer] = Activity.NEW
        self._oldest_first[Activity.NEW][peer] = None

    def note(self, peer: Peer, activity: Activity) -> None:
        if before := self._activities.get(peer):
            del self._oldest_first[before][peer]
            self._activities[peer] = activity
            self._oldest_first[activity][peer] = None

    def note_unsent(self, peer: Peer, size: int) -> None:
        """Count an answer that waits in memory. Past the bound, the oldest others give way."""
        self._unsent.pop(peer, None)
        if size and peer in self._activities:
            while self._unsent and sum(self._unsent.values()) + size > MOST_UNSENT_BYTES:
                log.warning("too many large answers wait for their clients; dropped the oldest")
                next(iter(self._unsent)).give_way()
            self._unsent[peer] = size

    def leave(self, peer: Peer) -> None:
        self._unsent.pop(peer, None)
        if activity := self._activities.pop(peer, None):
            del self._oldest_first[activity][peer]

    def _least_useful(self) -> Activity:
        present = [activity for activity, peers in self._oldest_first.items() if peers]
        new = self._oldest_first[Activity.NEW]
        # A stop is a new connection too until its request arrives, so the next to come must not
        # push it out. A few that have only just opened are therefore spared.
        few = 0 < len(new) <= self._bound // 4
        spared = few and time.monotonic() - next(iter(new)).opened_at < GRACE_SECONDS
        return present[1] if spared else present[0]

    def _log(self) -> None:
        self._log_is_resting = bool(self._unlogged)
        if self._unlogged:
            closed = ", ".join(f"{n} that {kind}" for kind, n in self._unlogged.items())
            log.warning("at the limit of %d connections; closed %s", self._bound, closed)
            self._unlogged.clear()
            asyncio.get_running_loop().call_later(LOG_SECONDS, self._log)
