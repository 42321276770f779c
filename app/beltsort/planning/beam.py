"""A beam search for a plan whose moves are all within a reach.

The search goes one move deeper at each *level*. It tries every move on every belt that it kept, and
keeps the `width` results with the lowest score. A belt's score is the sum of three things:

- the *cost* of the moves that led to it;
- the *pull*, times the sum of the squares of the samples' distances from their places;
- a *gap score* for each two neighbours, which grows with the difference of their ranks.

A move changes only two pairs of neighbours, and running sums give its effect on the distances, so
trying a move takes constant time. All of it is in integers, so every machine finds the same plan.
"""

from __future__ import annotations

from array import array
from typing import TYPE_CHECKING

from beltsort.planning.arrays import wide_zeros, zeros

if TYPE_CHECKING:
    import cython  # type: ignore[import-untyped]
else:
    from beltsort.planning import uncompiled as cython

# A heap entry is a score with a slot in its lowest 12 bits.
MOST_WIDTH = 4096


class Beam:
    """Holds one search: the belts of the latest level, and the moves that led to them.

    It checks nothing, and compiled it has no bounds checks. It needs an unsorted belt of the ranks
    1..n with n up to 2,000, a width up to `MOST_WIDTH`, and scores and prices below 2**20.
    """

    def __init__(
        self,
        ranks: array[int],
        reach: int,
        width: int,
        levels: int,
        pull: int,
        gap_scores: array[int],
        prices: tuple[int, int, int],
    ) -> None:
        """`gap_scores[n + 1 + d]` is for neighbours whose ranks differ by d, of either sign.

        The prices are for a move, for half a slot of travel, and for a slot's change of span.
        """
        self.count = count = len(ranks)
        self.reach = reach
        self.width = width
        self.levels = levels
        self.pull = pull
        self.gap_scores = gap_scores
        self.move_price, self.travel_price, self.span_price = prices

        # A belt is framed by the ranks 0 and n + 1. These three hold two levels, which take turns.
        self.belts = zeros(2 * width * (count + 2))
        self.costs = wide_zeros(2 * width)
        self.hashes = wide_zeros(2 * width)
        # For each slot of each level: the move that led there, and the slot that it was made on.
        self.firsts = zeros((levels + 1) * width)
        self.lasts = zeros((levels + 1) * width)
        self.parents = zeros((levels + 1) * width)
        # The slots of the latest level, best first, and a max-heap of the next level's.
        self.kept = zeros(width)
        self.heap = wide_zeros(width)
        self.gaps = zeros(count + 1)
        # Belts that were reached before, and at what cost. A newer one may overwrite an older.
        self.seen_hashes = wide_zeros(32 * width + 1021)
        self.seen_costs = wide_zeros(32 * width + 1021)

        # A belt's hash is the sum of the products of its neighbours' keys.
        self.keys = wide_zeros(count + 2)
        self._begin(ranks)

    def _begin(self, ranks: array[int]) -> None:
        """Make the belt as it lies the only one of level 0."""
        count = self.count
        dice = 1
        for position in range(count + 2):
            dice = (dice * dice + 48271 * position + 11) % 2147483647
            self.keys[position] = dice >> 6
        for position in range(count):
            self.belts[position + 1] = ranks[position]
        self.belts[count + 1] = count + 1
        self.sorted_hash = 0
        for position in range(count + 1):
            self.sorted_hash += self.keys[position] * self.keys[position + 1]
            self.hashes[0] += self.keys[self.belts[position]] * self.keys[self.belts[position + 1]]
        self.firsts[0], self.lasts[0] = 1, 2
        self.kept_count = 1
        self.level = self.heap_size = self.end_level = self.end_slot = self.end_a = self.end_b = 0
        self.end_cost = self.worst = 1 << 50

    def search(self) -> array[int]:
        """Return the cheapest plan found, as a0, b0, a1, b1…, or else the best start of one."""
        lowest = 1 << 50
        stalled = 0
        with cython.nogil:
            while self.level < self.levels:
                self.heap_size = 0
                self.worst = 1 << 50
                for index in range(self.kept_count):
                    self._try_moves(self.kept[index])
                if not self.heap_size:
                    break
                self._keep_level()
                disorder = self._disorder(self.kept[0])
                stalled = 0 if disorder < lowest else stalled + 1
                lowest = min(lowest, disorder)
                # The gap scores can trap the search. The pull alone can't, so it is made stronger.
                if stalled == 3 and self.pull < 1 << 16:
                    self.pull += self.pull // 2 + 1
                    lowest = 1 << 50
        if not self.end_a:
            return self._moves_to(self.level, self.kept[0])
        last_move = array("i", (self.end_a, self.end_b))
        return self._moves_to(self.end_level, self.end_slot) + last_move

    def _moves_to(self, level: int, slot: int) -> array[int]:
        flat = ends = zeros(2 * level)
        while level:
            node = level * self.width + slot
            level -= 1
            ends[2 * level] = self.firsts[node]
            ends[2 * level + 1] = self.lasts[node]
            slot = self.parents[node]
        return flat

    def _row(self, level: int, slot: int) -> int:
        return (level & 1) * self.width + slot

    def _disorder(self, slot: int) -> int:
        """Return a kept belt's score without its cost, and leave its gap scores in `gaps`."""
        start = self._row(self.level, slot) * (self.count + 2)
        squares = gaps = 0
        for position in range(self.count + 1):
            rank = self.belts[start + position]
            gap = self.gap_scores[self.count + 1 + self.belts[start + position + 1] - rank]
            self.gaps[position] = gap
            gaps += gap
            squares += (rank - position) * (rank - position)
        return gaps + self.pull * squares

    def _try_moves(self, slot: int) -> None:
        """Offer each move on a kept belt whose result may be good enough for the next level."""
        row = self._row(self.level, slot)
        cost = self.costs[row] + self.move_price
        if cost >= self.end_cost:
            return
        count = self.count
        start = row * (count + 2)
        base = cost + self._disorder(slot)
        pull = 2 * self.pull
        node = self.level * self.width + slot
        centre = self.firsts[node] + self.lasts[node]
        span = self.lasts[node] - self.firsts[node]
        for a in range(1, count):
            before = count + 1 - self.belts[start + a - 1]
            first = count + 1 - self.belts[start + a]
            opened = base - self.gaps[a - 1]
            # The sum of the ranks in a..b, and what the move adds to the sum of position * rank.
            total = self.belts[start + a]
            gain = 0
            for b in range(a + 1, min(a + self.reach, count + 1)):
                rank = self.belts[start + b]
                gain += total - (b - a) * rank
                total += rank
                score = (
                    opened
                    - self.gaps[b]
                    + self.gap_scores[before + rank]
                    + self.gap_scores[first + self.belts[start + b + 1]]
                    - pull * gain
                )
                if score < self.worst:
                    extra = self.travel_price * max(a + b - centre, centre - a - b)
                    extra += self.span_price * max(b - a - span, span - b + a)
                    if score + extra < self.worst:
                        self._offer(slot, a, b, cost + extra, score + extra)

    def _offer(self, parent: int, a: int, b: int, cost: int, score: int) -> None:
        """Give a move's result a slot in the next level, unless it was reached as cheaply."""
        row = self._row(self.level, parent)
        start = row * (self.count + 2)
        outer = self.keys[self.belts[start + a - 1]] - self.keys[self.belts[start + b + 1]]
        inner = self.keys[self.belts[start + b]] - self.keys[self.belts[start + a]]
        hashed = self.hashes[row] + outer * inner
        if hashed == self.sorted_hash:
            if cost < self.end_cost:
                self.end_cost = cost
                self.end_level = self.level
                self.end_slot = parent
                self.end_a = a
                self.end_b = b
            return
        seen = hashed % len(self.seen_hashes)
        if self.seen_hashes[seen] == hashed and self.seen_costs[seen] <= cost:
            return
        self.seen_hashes[seen] = hashed
        self.seen_costs[seen] = cost

        if self.heap_size < self.width:
            slot = self.heap_size
            self.heap_size += 1
            self._sift_up(slot, score << 12 | slot)
        else:
            slot = self.heap[0] & 4095
            self._replace_top(score << 12 | slot)
        if self.heap_size == self.width:
            self.worst = self.heap[0] >> 12
        row = self._row(self.level + 1, slot)
        self.costs[row] = cost
        self.hashes[row] = hashed
        node = (self.level + 1) * self.width + slot
        self.firsts[node] = a
        self.lasts[node] = b
        self.parents[node] = parent

    def _keep_level(self) -> None:
        """Empty the heap into `kept`, and write out the belt of each of its slots."""
        self.level += 1
        self.kept_count = self.heap_size
        length = self.count + 2
        while self.heap_size:
            slot = self.heap[0] & 4095
            self.heap_size -= 1
            self._replace_top(self.heap[self.heap_size])
            self.kept[self.heap_size] = slot
            node = self.level * self.width + slot
            source = self._row(self.level - 1, self.parents[node]) * length
            target = self._row(self.level, slot) * length
            for position in range(length):
                self.belts[target + position] = self.belts[source + position]
            a = self.firsts[node]
            b = self.lasts[node]
            for position in range(a, b + 1):
                self.belts[target + position] = self.belts[source + a + b - position]

    def _sift_up(self, at: int, entry: int) -> None:
        while at and self.heap[(at - 1) >> 1] < entry:
            self.heap[at] = self.heap[(at - 1) >> 1]
            at = (at - 1) >> 1
        self.heap[at] = entry

    def _replace_top(self, entry: int) -> None:
        # Sinking the hole to the bottom first needs no branch that is hard to predict.
        at = 0
        while 2 * at + 1 < self.heap_size:
            below = 2 * at + 1
            below += self.heap[below] < self.heap[min(below + 1, self.heap_size - 1)]
            self.heap[at] = self.heap[below]
            at = below
        self._sift_up(at, entry)
