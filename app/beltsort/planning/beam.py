"""A beam search for a plan whose moves are all within a reach.

The search goes one move deeper at each *level*. It tries every move on every belt that it kept, and
keeps the `width` results with the lowest score. A belt's score is the sum of three things:

- the *cost* of the moves that led to it;
- the *pull*, times the sum of the squares of the samples' distances from their places;
- a *gap score* for each two neighbours, which grows with the difference of their ranks.

A move changes only two pairs of neighbours, and running sums give its effect on the distances, so
trying a move takes constant time. It also leaves the effect of distant moves as it was, so a belt
inherits what is known about those, and most need not be tried again.

All of it is in integers, so every machine finds the same plan.
"""

from __future__ import annotations

from array import array
from typing import TYPE_CHECKING

from beltsort.planning.arrays import wide_zeros, zeros

if TYPE_CHECKING:
    import cython  # type: ignore[import-untyped]
else:
    from beltsort.planning import uncompiled as cython

# A heap entry is a score with a slot in its lowest 12 bits, so there can be no more slots.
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
        joins_first: bool,
    ) -> None:
        """`gap_scores[n + 1 + d]` is for neighbours whose ranks differ by d, of either sign.

        The prices are for a move, for half a slot of travel, and for a slot's change of span.
        `joins_first` tries only the moves that join consecutive ranks, on a belt that has any. It
        takes no account of the reach.
        """
        self.count = count = len(ranks)
        self.reach = reach
        self.width = width
        self.levels = levels
        self.pull = pull
        self.joins_first = joins_first
        self.gap_scores = gap_scores
        self.move_price, self.travel_price, self.span_price = prices

        # These have a row for each slot of two levels, which take turns. A belt is framed by the
        # ranks 0 and n + 1, and its disorder is its score without its cost.
        self.belts = zeros(2 * width * (count + 2))
        self.disorders = wide_zeros(2 * width)
        self.costs = wide_zeros(2 * width)
        self.hashes = wide_zeros(2 * width)
        self.longest = zeros(2 * width)
        # For each position of a belt: the least that a move from there adds to the disorder.
        self.least = zeros(2 * width * (count + 2))
        # For each slot of each level: the move that led there, and the slot that it was made on.
        self.firsts = zeros((levels + 1) * width)
        self.lasts = zeros((levels + 1) * width)
        self.parents = zeros((levels + 1) * width)
        # The slots of the latest level, best first, and a max-heap of the next level's.
        self.kept = zeros(width)
        self.heap = wide_zeros(width)
        # For the belt whose moves are being tried: its gap scores, the position of each rank, and
        # running sums of rank and of position * rank.
        self.gaps = zeros(count + 1)
        self.positions = zeros(count + 2)
        self.sums = wide_zeros(count + 2)
        self.moments = wide_zeros(count + 2)
        # Belts that were reached before, and at what cost. A newer one may overwrite an older.
        self.seen_hashes = wide_zeros(16 << int.bit_length(max(width, 64)))
        self.seen_costs = wide_zeros(len(self.seen_hashes))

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
        self._score_afresh(0)

    def search(self, useful_reach: int) -> array[int]:
        """Return the cheapest plan found, as a0, b0, a1, b1…, or else the best start of one.

        The search gives up once every belt that it keeps took a move beyond `useful_reach`.
        """
        lowest = 1 << 50
        stalled = 0
        with cython.nogil:
            while self.level < self.levels and self._any_within(useful_reach):
                self.heap_size = 0
                self.worst = 1 << 50
                for index in range(self.kept_count):
                    slot = self.kept[index]
                    if self.costs[self._row(self.level, slot)] + self.move_price >= self.end_cost:
                        continue
                    if not (self.joins_first and self._try_joins(slot)):
                        self._try_moves(slot)
                if not self.heap_size:
                    break
                self._keep_level()
                disorder = self.disorders[self._row(self.level, self.kept[0])]
                stalled = 0 if disorder < lowest else stalled + 1
                lowest = min(lowest, disorder)
                # The gap scores can trap the search. The pull alone can't, so it is made stronger.
                if stalled == 3 and self.pull < 1 << 16:
                    self.pull += self.pull // 2 + 1
                    lowest = 1 << 50
                    for index in range(self.kept_count):
                        self._score_afresh(self.kept[index])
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

    def _any_within(self, reach: int) -> bool:
        for index in range(self.kept_count):
            if self.longest[self._row(self.level, self.kept[index])] <= reach:
                return True
        return False

    def _score_afresh(self, slot: int) -> None:
        """Work out a kept belt's disorder, and forget what is known about its moves."""
        row = self._row(self.level, slot)
        start = row * (self.count + 2)
        squares = gaps = 0
        for position in range(self.count + 1):
            away = self.belts[start + position] - position
            squares += away * away
            gaps += self._gap(start + position)
            self.least[start + position] = -(1 << 30)
        self.disorders[row] = gaps + self.pull * squares

    def _gap(self, at: int) -> int:
        return self.gap_scores[self.count + 1 + self.belts[at + 1] - self.belts[at]]

    def _try_moves(self, slot: int) -> None:
        """Offer each move on a kept belt whose result may be good enough for the next level."""
        row = self._row(self.level, slot)
        count = self.count
        start = row * (count + 2)
        base = self.costs[row] + self.move_price + self.disorders[row]
        room = self.worst - base
        pull = 2 * self.pull
        filled = 0
        for a in range(1, count):
            if self.least[start + a] >= room:
                continue
            stop = min(a + self.reach, count + 1)
            for b in range(max(filled, a - 1), stop):
                self.gaps[b] = self._gap(start + b)
            filled = stop
            opened = self.gaps[a - 1]
            before = count + 1 - self.belts[start + a - 1]
            first = count + 1 - self.belts[start + a]
            # The sum of the ranks in a..b, and what the move adds to the sum of position * rank.
            total = self.belts[start + a]
            gain = 0
            least = 1 << 30
            for b in range(a + 1, stop):
                rank = self.belts[start + b]
                gain += total - (b - a) * rank
                total += rank
                change = (
                    self.gap_scores[before + rank]
                    + self.gap_scores[first + self.belts[start + b + 1]]
                    - opened
                    - self.gaps[b]
                    - pull * gain
                )
                least = min(least, change)
                if change < room and change + self._extra_price(slot, a, b) < room:
                    self._offer(slot, a, b, change)
                    room = self.worst - base
            self.least[start + a] = max(least, -(1 << 30))

    def _try_joins(self, slot: int) -> bool:
        """Try the moves that put consecutive ranks side by side. Return False if there are none."""
        row = self._row(self.level, slot)
        count = self.count
        start = row * (count + 2)
        base = self.costs[row] + self.move_price + self.disorders[row]
        for position in range(1, count + 2):
            rank = self.belts[start + position]
            self.positions[rank] = position
            self.sums[position] = self.sums[position - 1] + rank
            self.moments[position] = self.moments[position - 1] + position * rank
            self.gaps[position - 1] = self._gap(start + position - 1)
        found = False
        for rank in range(count + 1):
            low = min(self.positions[rank], self.positions[rank + 1])
            high = max(self.positions[rank], self.positions[rank + 1])
            if high - low == 1:
                continue
            # Either of the two may come to the other, if that parts no consecutive ranks.
            for a in range(max(1, low), min(low + 1, count + low + 1 - high) + 1):
                b = a + high - low - 1
                if not (self.gaps[a - 1] and self.gaps[b]):
                    continue
                found = True
                gain = (a + b) * (self.sums[b] - self.sums[a - 1])
                gain -= 2 * (self.moments[b] - self.moments[a - 1])
                change = (
                    self.gap_scores[count + 1 + self.belts[start + b] - self.belts[start + a - 1]]
                    + self.gap_scores[count + 1 + self.belts[start + b + 1] - self.belts[start + a]]
                    - self.gaps[a - 1]
                    - self.gaps[b]
                    - 2 * self.pull * gain
                )
                if base + change + self._extra_price(slot, a, b) < self.worst:
                    self._offer(slot, a, b, change)
        return found

    def _extra_price(self, slot: int, a: int, b: int) -> int:
        """Price the gripper's way to a..b from the move that led to a kept belt."""
        node = self.level * self.width + slot
        travel = a + b - self.firsts[node] - self.lasts[node]
        opening = b - a + self.firsts[node] - self.lasts[node]
        return self.travel_price * max(travel, -travel) + self.span_price * max(opening, -opening)

    def _offer(self, parent: int, a: int, b: int, change: int) -> None:
        """Give a move's result a slot in the next level, unless it was reached as cheaply."""
        row = self._row(self.level, parent)
        start = row * (self.count + 2)
        cost = self.costs[row] + self.move_price + self._extra_price(parent, a, b)
        disorder = self.disorders[row] + change
        longest = max(self.longest[row], b - a + 1)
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
        seen = (hashed >> 8) & (len(self.seen_hashes) - 1)
        if self.seen_hashes[seen] == hashed and self.seen_costs[seen] <= cost:
            return
        self.seen_hashes[seen] = hashed
        self.seen_costs[seen] = cost

        if self.heap_size < self.width:
            slot = self.heap_size
            self.heap_size += 1
            self._sift_up(slot, (cost + disorder) << 12 | slot)
        else:
            slot = self.heap[0] & 4095
            self._replace_top((cost + disorder) << 12 | slot)
        if self.heap_size == self.width:
            self.worst = self.heap[0] >> 12
        row = self._row(self.level + 1, slot)
        self.costs[row] = cost
        self.longest[row] = longest
        self.disorders[row] = disorder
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
                self.least[target + position] = self.least[source + position]
            a = self.firsts[node]
            b = self.lasts[node]
            for position in range(a, b + 1):
                self.belts[target + position] = self.belts[source + a + b - position]
            # The moves that touch this one have to be tried again.
            for position in range(max(1, a - self.reach), b + 2):
                self.least[target + position] = -(1 << 30)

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
