"""Tell the store what its runners can't: that a host is gone, or that it is itself a backup."""

import asyncio
from collections.abc import Collection
from contextlib import suppress
from functools import partial

from beltsort import clock
from beltsort.errors import Refusal
from beltsort.jobs import hosting
from beltsort.jobs.model import Arm
from beltsort.jobs.restores import RESTORED
from beltsort.runner.host_record import distrust_store
from beltsort.store import Store, Writer
from beltsort.store.changes import ANY_ARM

_HOST_GONE = "The host that ran the arm is gone."
_RETIRED = "It is no longer in the configuration."


async def watch_for_lost_hosts(store: Store) -> None:
    """Run until cancelled. Every host of a shared store does this."""
    while True:
        with suppress(Refusal):
            for arm in await store.write_urgently(ANY_ARM, _without_a_host):
                await store.write_urgently(arm.name, partial(_lose_host, name=arm.name))
        await asyncio.sleep(1)


def retire_other_arms(writer: Writer, configured: Collection[str]) -> None:
    """A store that has only one host also remembers arms that have left its configuration."""
    for known in writer.arms():
        if known.name not in configured and known.offline_cause != _RETIRED:
            arm, job = writer.lock_belt(known.name)
            writer.apply(hosting.lose_host(arm, job, _RETIRED, writer.clock(), clock.now()))


def take_up_backup(writer: Writer) -> None:
    if not writer.take_restore_mark():
        return
    for arm in writer.arms():
        distrust_store(writer, arm.name, RESTORED)


def _without_a_host(writer: Writer) -> list[Arm]:
    return [arm for arm in writer.arms() if _is_news(arm) and not writer.is_claimed(arm)]


def _is_news(arm: Arm) -> bool:
    return arm.hosted or arm.offline_cause is None or arm.offline_since is not None


def _lose_host(writer: Writer, name: str) -> None:
    arm, job = writer.lock_belt(name)
    # Asked again under the row's lock, since a host may just have claimed it.
    if writer.is_claimed(arm):
        return
    if arm.hosted or arm.offline_cause is None:
        writer.apply(hosting.lose_host(arm, job, _HOST_GONE, writer.clock(), clock.now()))
    else:
        writer.apply(hosting.report_outage(arm, writer.clock()))
