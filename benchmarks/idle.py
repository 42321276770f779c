"""A service that has run one job and made a large plan, and is then left alone."""

import time

from benchmarks.load import batch_of
from benchmarks.processes import children, cpu_seconds, service, total_megabytes
from benchmarks.report import heading, run, show
from tests.support.belts import shuffled

SECONDS = 10


def main() -> None:
    heading(f"An idle service, over {SECONDS} s")
    with service() as server:
        pid = server.process.pid
        server.until(server.submit(shuffled(40), strategy="fewest_moves"), "succeeded")
        server.http.post("/v1/plans", content=batch_of(1_000_000)).raise_for_status()
        time.sleep(3)
        kept = [pid, *children(pid)]
        before = sum(map(cpu_seconds, kept))
        time.sleep(SECONDS)
        share, size = (sum(map(cpu_seconds, kept)) - before) / SECONDS, total_megabytes(pid)
        server.get("/health")
    show("resident memory", f"{size:.0f} MB in {len(kept)} processes")
    show("share of a core", f"{share:.2%}", "", "< 1%", share < 0.01)


if __name__ == "__main__":
    run(main)
