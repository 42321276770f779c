"""A beam search for a plan whose moves are all within a reach.

The search goes one move deeper at each *level*. It tries every move on every belt that it kept, and
keeps the `width` results with the lowest score. A belt's score is the sum of three things, which
`weights` has the numbers for:

- the *cost* of the moves that led to it;
- the *pull*, times its *disorder*, which adds up the scores of the pairs in an order that won't do;
- its *seams*: the gap score of each two neighbours, less a part of that of each two next but one,
  and a slight lean towards strict order.

The search ends at any belt with no disorder. A move changes only two seams, and running sums give
its effect on the disorder, so trying a move takes constant time. It also leaves the effect of
distant moves as it was, so a belt inherits what is known about those, and most are not tried again.

All of it is in integers, so every machine finds the same plan.
"""

from __future__ import annotations

from array import array
from operator import add
from typing import TYPE_CHECKING

from beltsort.planning.arrays import wide_zeros, zeros
from beltsort.planning.target import Target
from beltsort.planning.weights import Weights

if TYPE_CHECKING:
    import cython  # type: ignore[import-untyped]
else:
    from beltsort.planning import uncompiled as cython

# A heap entry is a score with a slot in its lowest 12 bits, so there can be no more slots.
MOST_WIDTH = 4096


class Beam:
    """Holds one search: the belts of the latest level, and the moves that led to them.

    It checks nothing, and compiled it has no bounds checks. It needs a belt of up to 2,000 that
    does not meet its target, a width up to `MOST_WIDTH`, and prices below 2**30.
    """

    def __init__(
        self,
        target: Target,
        reach: int,
        width: int,
        levels: int,
        weights: Weights,
        joins_first: bool,
    ) -> None:
        """`joins_first` tries only the moves that join consecutive ranks, on a belt that has any.

        It needs a strict target and linear weights, and takes no account of the reach.
        """
        self.count = count = len(target.ranks)
        self.first, self.last = target.window()
        self.reach = reach
        self.width = width
        self.levels = levels
        self.joins_first = joins_first
        self.pull, self.growth = weights.pull, weights.growth
        self.lean, self.rebate = weights.lean, weights.rebate
        self.move_price, self.travel_price, self.span_price = weights.prices
        # For each rank, twice the middle of where it may end.
        self.middles = array("i", map(add, target.earliest, target.latest))
        # For the ranks i and j, at i * (n + 2) + j: what it adds to the disorder to put j ahead of
        # i, and their score as neighbours.
        self.pair_scores = zeros((count + 2) * (count + 2))
        self.gap_scores = zeros((count + 2) * (count + 2))
        self._score_pairs(target.earliest, target.latest, weights)
        # Where others may end on either side of a kept rank, no pair says that it is out of place.
        self.pinned = array("i", target.pinned())
        self.pin_score = 2 * weights.disorder[2]

        # These have a row for each slot of two levels, which take turns. A belt is framed by the
        # ranks 0 and n + 1, each twice. Its seams are counted from those of the first belt.
        self.belts = zeros(2 * width * (count + 4))
        self.disorders = wide_zeros(2 * width)
        self.seams = wide_zeros(2 * width)
        self.costs = wide_zeros(2 * width)
        self.hashes = wide_zeros(2 * width)
        self.longest = zeros(2 * width)
        # For each position of a belt: the least that a move from there adds to the score.
        self.least = zeros(2 * width * (count + 4))
        # For each slot of each level: the move that led there, and the slot that it was made on.
        self.firsts = zeros((levels + 1) * width)
        self.lasts = zeros((levels + 1) * width)
        self.parents = zeros((levels + 1) * width)
        # The slots of the latest level, best first, and a max-heap of the next level's.
        self.kept = zeros(width)
        self.heap = wide_zeros(width)
        # For the belt whose moves are being tried: its seams, the position of each rank, running
        # sums of rank and of position * rank, and what a move up to there adds to the disorder.
        self.seam_after = zeros(count + 1)
        self.positions = zeros(count + 2)
        self.sums = wide_zeros(count + 2)
        self.moments = wide_zeros(count + 2)
        self.turns = wide_zeros(count + 2)
        # Belts that were reached before, and at what cost. A newer one may overwrite an older.
        self.seen_hashes = wide_zeros(16 << int.bit_length(max(width, 64)))
        self.seen_costs = wide_zeros(len(self.seen_hashes))

        # A belt's hash is the sum of the products of its neighbours' keys, less the first belt's.
        self.keys = wide_zeros(count + 2)
        self._begin(target.ranks)

    def _score_pairs(self, earliest: array[int], latest: array[int], weights: Weights) -> None:
        disorder = weights.disorder
        by_excess, by_distance = weights.gap_by_excess, weights.gap_by_distance
        line = self.count + 2
        for high in range(line):
            for low in range(high):
                excess = max(0, min(earliest[high] - low, high - latest[low]))
                distance = _distance(self.middles[high], self.middles[low]) // 2
                self.pair_scores[low * line + high] = disorder[excess]
                self.pair_scores[high * line + low] = -disorder[excess]
                gap = by_excess[excess] + by_distance[distance]
                self.gap_scores[low * line + high] = self.gap_scores[high * line + low] = gap

    def _begin(self, ranks: array[int]) -> None:
        """Make the belt as it lies the only one of level 0."""
        count = self.count
        dice = 1
        for position in range(count + 2):
            dice = (dice * dice + 48271 * position + 11) % 2147483647
            self.keys[position] = dice >> 6
        for position in range(count):
            rank = ranks[position]
            self.belts[position + 2] = rank
            self.positions[rank] = position + 1
            for later in range(position + 1, count):
                self.disorders[0] += max(0, -self.pair_scores[rank * (count + 2) + ranks[later]])
        self.belts[count + 2] = self.belts[count + 3] = count + 1
        for index in range(len(self.pinned)):
            rank = self.pinned[index]
            self.disorders[0] += self.pin_score * _distance(self.positions[rank], rank)
        self.firsts[0], self.lasts[0] = 1, 2
        self.kept_count = 1
        self.level = self.heap_size = self.end_level = self.end_slot = self.end_a = self.end_b = 0
        self.end_cost = self.worst = 1 << 50
        self._forget(self._start(0), 1, count)

    def search(self, useful_reach: int) -> array[int]:
        """Return the cheapest plan found, as a0, b0, a1, b1…, or else the best start of one.

        The search gives up once every belt that it keeps took a move beyond `useful_reach`.
        """
        lowest = halfway = self.disorders[0]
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
                best = self._row(self.level, self.kept[0])
                left = self.seams[best] if self.joins_first else self.disorders[best]
                stalled = 0 if left < lowest else stalled + 1
                lowest = min(lowest, left)
                # The seams can trap the search. The pull alone can't, so it is made stronger.
                if stalled == 3:
                    self._pull_harder(50)
                    stalled = 0
                elif 2 * self.disorders[best] < halfway:
                    self._pull_harder(self.growth)
                    halfway //= 2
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

    def _start(self, row: int) -> int:
        """Return where position 0 of a row's belt is."""
        return row * (self.count + 4) + 1

    def _pull_harder(self, percent: int) -> None:
        if percent and self.pull < 1 << 14:
            self.pull += self.pull * percent // 100 + 1
            for index in range(self.kept_count):
                self._forget(self._start(self._row(self.level, self.kept[index])), 1, self.count)

    def _forget(self, start: int, first: int, last: int) -> None:
        """Have the moves from these positions of a belt tried again."""
        for position in range(max(1, first), min(last, self.count) + 1):
            self.least[start + position] = -(1 << 30)

    def _seam(self, left: int, left_step: int, right: int, right_step: int) -> int:
        """Score two places of `belts` side by side. Each step leads away from the seam."""
        line = self.count + 2
        one = self.belts[left] * line
        other = self.belts[right] * line
        score = 12 * self.gap_scores[one + self.belts[right]]
        if self.rebate:
            score -= self.rebate * self.gap_scores[one + self.belts[right + right_step]]
            score -= self.rebate * self.gap_scores[other + self.belts[left + left_step]]
        return score

    def _note_seam(self, start: int, position: int) -> None:
        self.seam_after[position] = self._seam(start + position, -1, start + position + 1, 1)

    def _seams_change(self, start: int, a: int, b: int) -> int:
        """Return what a move adds to the seams. The two that it opens must have been noted."""
        left = self._seam(start + a - 1, -1, start + b, -1)
        right = self._seam(start + a, 1, start + b + 1, 1)
        return left + right - self.seam_after[a - 1] - self.seam_after[b]

    def _pins_change(self, a: int, b: int) -> int:
        change = 0
        for index in range(len(self.pinned)):
            rank = self.pinned[index]
            at = self.positions[rank]
            if a <= at <= b:
                change += _distance(a + b - at, rank) - _distance(at, rank)
        return self.pin_score * change

    def _try_moves(self, slot: int) -> None:
        """Offer each move on a kept belt whose result may be good enough for the next level."""
        row = self._row(self.level, slot)
        start = self._start(row)
        base = self._base(row)
        room = self.worst - base
        for position in range(1, self.count + 1 if len(self.pinned) else 0):
            self.positions[self.belts[start + position]] = position
        lean = self.lean * self.pull // 512
        node = self.level * self.width + slot
        gripper = self.firsts[node] + self.lasts[node]
        summed = self.count + 1
        for a in range(self.last - 1, self.first - 1, -1):
            travel = max(0, 2 * a + 1 - gripper, gripper + 1 - 2 * a - self.reach)
            if self.least[start + a] + self.travel_price * travel >= room:
                continue
            stop = min(a + self.reach, self.last + 1)
            # A move turns the pairs that the one from the next position does, and its first rank's.
            for position in range(min(summed, stop) - 1, a - 1, -1):
                line = self.belts[start + position] * (self.count + 2)
                self._note_seam(start, position)
                self.turns[position] = turned = 0
                for b in range(position + 1, stop):
                    turned += self.pair_scores[line + self.belts[start + b]]
                    self.turns[b] += turned
            summed = a
            self._note_seam(start, a - 1)
            # The sum of the middles in a..b, and what the move adds to that of position * middle.
            total = self.middles[self.belts[start + a]]
            gain = 0
            least = 1 << 30
            for b in range(a + 1, stop):
                middle = self.middles[self.belts[start + b]]
                gain += total - (b - a) * middle
                total += middle
                turned = self.turns[b] + self._pins_change(a, b)
                seams = self._seams_change(start, a, b) - lean * gain
                change = seams + self.pull * turned
                least = min(least, change)
                if change < room and change + self._extra_price(slot, a, b) < room:
                    self._offer(slot, a, b, seams, turned)
                    room = self.worst - base
            self.least[start + a] = max(least, -(1 << 30))

    def _try_joins(self, slot: int) -> bool:
        """Try the moves that put consecutive ranks side by side. Return False if there are none."""
        row = self._row(self.level, slot)
        count = self.count
        start = self._start(row)
        base = self._base(row)
        for position in range(1, count + 2):
            rank = self.belts[start + position]
            self.positions[rank] = position
            self.sums[position] = self.sums[position - 1] + rank
            self.moments[position] = self.moments[position - 1] + position * rank
            self._note_seam(start, position - 1)
        found = False
        for rank in range(count + 1):
            low = min(self.positions[rank], self.positions[rank + 1])
            high = max(self.positions[rank], self.positions[rank + 1])
            if high - low == 1:
                continue
            # Either of the two may come to the other, if that parts no consecutive ranks.
            for a in range(max(1, low), min(low + 1, count + low + 1 - high) + 1):
                b = a + high - low - 1
                if self._is_joined(start + a - 1) or self._is_joined(start + b):
                    continue
                found = True
                # With linear pair scores, the disorder falls as the sum of position * rank rises.
                turned = 2 * (self.moments[b] - self.moments[a - 1])
                turned -= (a + b) * (self.sums[b] - self.sums[a - 1])
                seams = self._seams_change(start, a, b)
                if base + seams + self.pull * turned + self._extra_price(slot, a, b) < self.worst:
                    self._offer(slot, a, b, seams, turned)
        return found

    def _is_joined(self, at: int) -> bool:
        return _distance(self.belts[at], self.belts[at + 1]) == 1

    def _base(self, row: int) -> int:
        """Return the score of a kept belt, with the price of one more move."""
        return self.costs[row] + self.move_price + self.seams[row] + self.pull * self.disorders[row]

    def _extra_price(self, slot: int, a: int, b: int) -> int:
        """Price the gripper's way to a..b from the move that led to a kept belt."""
        node = self.level * self.width + slot
        travel = _distance(a + b, self.firsts[node] + self.lasts[node])
        opening = _distance(b - a, self.lasts[node] - self.firsts[node])
        return self.travel_price * travel + self.span_price * opening

    def _offer(self, parent: int, a: int, b: int, seams: int, turned: int) -> None:
        """Give a move's result a slot in the next level, unless it was reached as cheaply."""
        row = self._row(self.level, parent)
        start = self._start(row)
        cost = self.costs[row] + self.move_price + self._extra_price(parent, a, b)
        seams += self.seams[row]
        disorder = self.disorders[row] + turned
        longest = max(self.longest[row], b - a + 1)
        outer = self.keys[self.belts[start + a - 1]] - self.keys[self.belts[start + b + 1]]
        inner = self.keys[self.belts[start + b]] - self.keys[self.belts[start + a]]
        hashed = self.hashes[row] + outer * inner
        if not disorder:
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

        score = cost + seams + self.pull * disorder
        if self.heap_size < self.width:
            slot = self.heap_size
            self.heap_size += 1
            self._sift_up(slot, score * 4096 + slot)
        else:
            slot = self.heap[0] & 4095
            self._replace_top(score * 4096 + slot)
        if self.heap_size == self.width:
            self.worst = self.heap[0] >> 12
        row = self._row(self.level + 1, slot)
        self.costs[row] = cost
        self.longest[row] = longest
        self.seams[row] = seams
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
        while self.heap_size:
            slot = self.heap[0] & 4095
            self.heap_size -= 1
            self._replace_top(self.heap[self.heap_size])
            self.kept[self.heap_size] = slot
            node = self.level * self.width + slot
            source = self._start(self._row(self.level - 1, self.parents[node]))
            target = self._start(self._row(self.level, slot))
            for position in range(self.count + 3):
                self.belts[target + position] = self.belts[source + position]
                self.least[target + position] = self.least[source + position]
            a = self.firsts[node]
            b = self.lasts[node]
            for position in range(a, b + 1):
                self.belts[target + position] = self.belts[source + a + b - position]
            self._forget(target, a - self.reach - 1, b + 2)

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


def _distance(one: int, other: int) -> int:
    return max(one - other, other - one)
