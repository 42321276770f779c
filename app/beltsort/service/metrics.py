"""Figures for Prometheus."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Histogram,
    ProcessCollector,
    generate_latest,
)
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from beltsort.errors import Refusal
from beltsort.jobs.changes import Entry
from beltsort.jobs.model import State, StopCause
from beltsort.runner.arm_runner import ArmRunner
from beltsort.schemas import ArmStatus
from beltsort.store import Reader, Store, deliveries

_ARM_STATES = ("stopped", "offline", "busy", "idle")


class Metrics:
    """This host's own counts, and the present state of all jobs and arms."""

    def __init__(self, arms: Iterable[str], endpoints: Sequence[str]) -> None:
        self._registry = CollectorRegistry()
        ProcessCollector(registry=self._registry)
        self.moves = Histogram(
            "beltsort_move_duration_seconds",
            "Time that the arms of this host took for a move.",
            ["arm"],
            buckets=(0.01, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 20, 30, 60, 120, 300),
            registry=self._registry,
        )
        self.requests = Histogram(
            "beltsort_request_duration_seconds",
            "Time to answer a request, that of long polls included.",
            ["method", "route", "status"],
            buckets=(0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 60),
            registry=self._registry,
        )
        self._stops = Counter(
            "beltsort_stops",
            "Stops that this host stored.",
            ["arm", "cause"],
            registry=self._registry,
        )
        for arm in arms:
            for cause in StopCause:
                self._stops.labels(arm, cause.value)
        self._endpoints = endpoints
        self._tries = Counter(
            "beltsort_deliveries",
            "This host's tries to send an event to a webhook or as an alert.",
            ["endpoint", "outcome"],
            registry=self._registry,
        )
        self._try_seconds = Histogram(
            "beltsort_delivery_duration_seconds",
            "Time that those tries took.",
            ["endpoint"],
            buckets=(0.025, 0.1, 0.5, 2.5, 5, 10, 30),
            registry=self._registry,
        )
        for endpoint in endpoints:
            for outcome in ("delivered", "failed"):
                self._tries.labels(endpoint, outcome)
        self._present: list[Metric] = []
        self._registry.register(self)

    def count(self, event: Entry) -> None:
        if event.event == "stop":
            self._stops.labels(event.arm, event.data["cause"]).inc()

    def count_try(self, endpoint: str, delivered: bool, seconds: float) -> None:
        self._tries.labels(endpoint, "delivered" if delivered else "failed").inc()
        self._try_seconds.labels(endpoint).observe(seconds)

    def collect(self) -> list[Metric]:
        return self._present

    async def text(
        self, store: Store, arms: list[ArmStatus], runners: Mapping[str, ArmRunner]
    ) -> bytes:
        counts = None
        backlog = GaugeMetricFamily(
            "beltsort_delivery_backlog", "Events that wait for the endpoint.", labels=["endpoint"]
        )
        refused = GaugeMetricFamily(
            "beltsort_delivery_refused", "Those of them that it refuses.", labels=["endpoint"]
        )
        with suppress(Refusal):
            counts = await store.read(Reader.job_counts)
            behind = await store.read(lambda reader: deliveries.backlogs(reader, self._endpoints))
            for endpoint, (untried, set_aside) in behind.items():
                backlog.add_metric([endpoint], untried + set_aside)
                refused.add_metric([endpoint], set_aside)
        self._present = [*_families(counts, arms, runners), backlog, refused]
        return generate_latest(self._registry)


def _families(
    counts: dict[tuple[str, str], int] | None,
    arms: list[ArmStatus],
    runners: Mapping[str, ArmRunner],
) -> Iterator[Metric]:
    up = counts is not None and not any(runner.store_down for runner in runners.values())
    yield GaugeMetricFamily("beltsort_store_up", "Whether the store can be used.", value=up)

    jobs = GaugeMetricFamily("beltsort_jobs", "Stored jobs.", labels=["arm", "state"])
    if counts is not None:
        zeros = {(arm.name, state.value): 0 for arm in arms for state in State}
        for labels, count in (zeros | counts).items():
            jobs.add_metric(labels, count)
    yield jobs

    queue = GaugeMetricFamily("beltsort_queue_depth", "Jobs queued on the arm.", labels=["arm"])
    states = GaugeMetricFamily("beltsort_arm_state", "1 for its state.", labels=["arm", "state"])
    for arm in arms:
        queue.add_metric([arm.name], arm.queued)
        for state in _ARM_STATES:
            states.add_metric([arm.name, state], arm.state == state)
    yield from (queue, states)

    retries = CounterMetricFamily(
        "beltsort_link_retries", "Commands sent again for want of a reply.", labels=["arm"]
    )
    for name, runner in runners.items():
        retries.add_metric([name], runner.link.driver.retries)
    yield retries
