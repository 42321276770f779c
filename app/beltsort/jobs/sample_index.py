"""Sort a batch's ids into buckets, by which the store finds the jobs that had a sample.

A row for each id would make a large submit several times slower. With buckets, no job needs more
than 512 rows, and a search reads one bucket. The buckets are part of the store's format.
"""

import json
from collections import defaultdict
from collections.abc import Iterable
from zlib import crc32

_BUCKETS = 512


def buckets_of(ids: Iterable[str | None]) -> dict[int, str]:
    """Each bucket holds its ids as ASCII JSON, with a line end on both sides of each."""
    buckets: defaultdict[int, list[str]] = defaultdict(list)
    for id in ids:
        if id is not None:
            buckets[crc32(id.encode()) % _BUCKETS].append(id)
    return {
        bucket: f"\n{json.dumps(members, separators=(chr(10), ':'))[1:-1]}\n"
        for bucket, members in buckets.items()
    }
