"""Samples as JSON and as rows. The JSON is written by hand, since a height may have any length."""

import json
from array import array
from dataclasses import dataclass
from decimal import Decimal

from beltsort.jobs.model import Job
from beltsort.jobs.readings import Samples

BELT_COLUMNS = ("position", "origin", "id", "height")


@dataclass(frozen=True)
class Layout:
    """A job's belt as it lay after `moves_done` moves. A `part` is a range of indexes from 0."""

    job: Job
    moves_done: int
    samples: Samples
    # The belt as it was laid out, and the few moves that lead from there to this one.
    laid_out: "array[int]"
    traced: list[tuple[int, int]]
    removed: "array[int]"

    @property
    def certain(self) -> bool:
        return self.job.certain and self.moves_done == self.job.moves_done

    @property
    def count(self) -> int:
        return len(self.laid_out)

    def origins(self, part: range) -> "array[int]":
        def after(moves: int, start: int, stop: int) -> "array[int]":
            if not moves or start >= stop:
                return self.laid_out[start:stop]
            a, b = self.traced[moves - 1]
            first, last, mirror = max(start, a - 1), min(stop, b), a - 1 + b
            if first >= last:
                return after(moves - 1, start, stop)
            turned = after(moves - 1, mirror - last, mirror - first)[::-1]
            return after(moves - 1, start, first) + turned + after(moves - 1, last, stop)

        return after(len(self.traced), part.start, part.stop)

    def samples_json(self, part: range) -> str:
        id, height = self.samples.id_text, self.samples.heights.of
        return ",".join(
            f'{{"position":{position},"origin":{origin},"id":{id(origin)},'
            f'"height":{height(origin)}}}'
            for position, origin in enumerate(self.origins(part), part.start + 1)
        )

    def removed_json(self, part: range) -> str:
        id, height = self.samples.id_text, self.samples.heights.of
        return ",".join(
            f'{{"origin":{origin},"id":{id(origin)},"height":{height(origin)}}}'
            for origin in self.removed[part.start : part.stop]
        )

    def rows(self, part: range) -> list[tuple[object, ...]]:
        origins = self.origins(part)
        ids = json.loads(f"[{','.join(map(self.samples.id_text, origins))}]")
        texts = map(self.samples.heights.of, origins)
        heights = (None if text == "null" else Decimal(text) for text in texts)
        positions = range(part.start + 1, part.stop + 1)
        return list(zip(positions, origins, ids, heights, strict=True))


def submitted_json(samples: Samples, part: range) -> str:
    return ",".join(
        f'{{"id":{samples.id_text(index + 1)},"height":{samples.heights.of(index + 1)}}}'
        if not samples.is_empty_slot(index + 1)
        else "null"
        for index in part
    )
