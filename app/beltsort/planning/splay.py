"""A splay tree with lazy reversal, laid over a row of samples.

A node for every sample would spend its time on cache misses. Here a *leaf* stands for a whole
stretch of the row, and a *fork* for one place that matters to the next few moves, so the tree stays
small. When those moves are done, `unfold` writes the row out afresh and a new tree is begun.

Nodes are numbers: leaves odd, forks even, and 0 holds the root. Fork f has its children in the
*slots* 2f and 2f + 1. A node lies mirrored if an odd number of nodes from the root down to itself
are `flipped`. Rotations keep that parity, so a reversal never has to be pushed down.
"""

from __future__ import annotations

from array import array
from typing import TYPE_CHECKING

from beltsort.planning.arrays import zeros

if TYPE_CHECKING:
    import cython  # type: ignore[import-untyped]
else:
    from beltsort.planning import uncompiled as cython

COMPILED: bool = cython.compiled


def window_for(count: int) -> int:
    """Return how many moves to make between two unfoldings of a row of `count` samples.

    For a long row it is a fixed share, so that unfolding adds a constant time to each move.
    """
    return max(1, min(count, 1024), count // 96)


class SplayTree:
    """Holds a row of samples, and reverses a stretch of it in O(log n), amortised.

    It checks nothing, and compiled it has no bounds checks. Callers must keep within the row, and
    within the number of forks that they asked for.
    """

    def __init__(self, row: array[int], forks: int) -> None:
        """Take over `row`, with room for that many forks between two unfoldings."""
        nodes = 2 * forks + 2
        self.row = row
        self.length = len(row)
        self.spare = zeros(len(row))
        self.child = zeros(2 * nodes)
        self.slot = zeros(nodes)
        self.flipped = zeros(nodes)
        self.size = zeros(nodes)  # in samples, not in nodes
        self.start = zeros(nodes)  # where in the row a leaf's stretch or a fork's sample is
        self.stack = zeros(nodes)
        self.last_node = 1
        self._begin()

    def fold(self, first: int, count: int, fork_of: array[int]) -> None:
        """Give a fork to each of the row's `count` lowest values, which run from `first` up."""
        leaf = 1
        start = 0
        limit = first + count
        for index in range(self.length):
            if self.row[index] < limit:
                self._set_leaf(leaf, start, index - start)
                fork_of[self.row[index] - first] = leaf + 1
                self.start[leaf + 1] = index
                leaf += 2
                start = index + 1
        self._set_leaf(leaf, start, self.length - start)
        self.last_node = leaf
        self._balance()

    def take(self, fork: int) -> int:
        """Drop a fork's sample, reverse the samples ahead of it, and return their number."""
        ahead = self.drop(fork)
        self.flipped[self.child[2 * fork + self.flipped[fork]]] ^= 1
        return ahead

    def drop(self, fork: int) -> int:
        """Drop a fork's sample from the row, and return the number of samples ahead of it."""
        self._splay(fork, 0)
        # The fork stays behind, weighing nothing, which saves joining its two subtrees.
        self.size[fork] -= 1
        return self.size[self.child[2 * fork + self.flipped[fork]]]

    def is_full(self) -> bool:
        """Return True if the tree must be unfolded before it has room for another `reverse`."""
        return self.last_node + 4 >= len(self.size)

    def reverse(self, a: int, b: int) -> None:
        """Reverse positions a..b, using up to two new forks."""
        before = self._cut(a - 1)
        self._splay(before, 0)
        after = self._cut(b)
        self._splay(after, before)
        mirrored = self.flipped[before] ^ self.flipped[after]
        self.flipped[self.child[2 * after + mirrored]] ^= 1

    def unfold(self) -> None:
        """Write the samples back to the row as they lie, and begin a tree with no forks."""
        written = 0
        self.stack[0] = self.child[0]
        depth = 1
        while depth:
            depth -= 1
            node = self.stack[depth]
            if node < 0:
                self.spare[written] = self.row[self.start[-node]]
                written += 1
            elif node & 1:
                self._copy_stretch(node, written)
                written += self.size[node]
            else:
                mirrored = self.flipped[node]
                for side in range(2):
                    below = self.child[2 * node + (side ^ mirrored ^ 1)]
                    self.flipped[below] ^= mirrored
                    self.stack[depth] = below
                    depth += 1
                    if side == 0 and self._weight(node):
                        # A negative number stands for the fork's own sample.
                        self.stack[depth] = -node
                        depth += 1
        self.row, self.spare = self.spare, self.row
        self.length = written
        self._begin()

    def _begin(self) -> None:
        self.last_node = 1
        self._set_leaf(1, 0, self.length)
        self._hang(1, 0)

    def _set_leaf(self, leaf: int, start: int, size: int) -> None:
        self.start[leaf] = start
        self.size[leaf] = size
        self.flipped[leaf] = 0

    def _weight(self, fork: int) -> int:
        """Return 1 if the fork holds a sample of its own, and otherwise 0."""
        below = self.size[self.child[2 * fork]] + self.size[self.child[2 * fork + 1]]
        return self.size[fork] - below

    def _hang(self, node: int, slot: int) -> None:
        self.child[slot] = node
        self.slot[node] = slot

    def _copy_stretch(self, leaf: int, target: int) -> None:
        start = self.start[leaf]
        size = self.size[leaf]
        if self.flipped[leaf]:
            for offset in range(size):
                self.spare[target + offset] = self.row[start + size - 1 - offset]
        else:
            for offset in range(size):
                self.spare[target + offset] = self.row[start + offset]

    def _balance(self) -> None:
        """Link nodes that are numbered from left to right, a level at a time from the bottom."""
        span = 1
        while 2 * span <= self.last_node:
            fork = 2 * span
            while fork <= self.last_node:
                reach = span
                while fork + reach > self.last_node:
                    reach >>= 1
                self._hang(fork - span, 2 * fork)
                self._hang(fork + reach, 2 * fork + 1)
                self.size[fork] = self.size[fork - span] + 1 + self.size[fork + reach]
                self.flipped[fork] = 0
                fork += 4 * span
            span *= 2
        self._hang(span, 0)

    def _cut(self, ahead: int) -> int:
        """Return a weightless fork with that many samples ahead of it. This may split a stretch."""
        node = self.child[0]
        mirrored = self.flipped[node]
        while not node & 1:
            left = self.size[self.child[2 * node + mirrored]]
            weight = self._weight(node)
            if ahead == left and not weight:
                return node
            right = ahead > left
            ahead -= (left + weight) * right
            node = self.child[2 * node + (mirrored ^ right)]
            mirrored ^= self.flipped[node]

        size = self.size[node]
        kept = size - ahead if mirrored else ahead
        fork = self.last_node + 1
        self.last_node += 2
        self.size[fork] = size
        self.flipped[fork] = self.flipped[node]
        self._set_leaf(fork + 1, self.start[node] + kept, size - kept)
        self._set_leaf(node, self.start[node], kept)
        self._hang(fork, self.slot[node])
        self._hang(node, 2 * fork)
        self._hang(fork + 1, 2 * fork + 1)
        return fork

    def _splay(self, fork: int, top: int) -> None:
        """Raise a fork until it hangs from `top`."""
        while self.slot[fork] >> 1 != top:
            parent = self.slot[fork] >> 1
            if self.slot[parent] >> 1 != top:
                zigzag = (self.slot[fork] ^ self.slot[parent] ^ self.flipped[parent]) & 1
                # Arithmetic picks the node, since a branch would be mispredicted half the time.
                self._rotate(parent + (fork - parent) * zigzag)
            self._rotate(fork)

    def _rotate(self, fork: int) -> None:
        """Lift a fork above its parent. The fork, the parent and the inner child swap slots."""
        slot = self.slot[fork]
        parent = slot >> 1
        flipped = self.flipped[fork]
        inner_slot = 2 * fork + ((slot ^ flipped ^ 1) & 1)
        inner = self.child[inner_slot]

        self._hang(fork, self.slot[parent])
        self._hang(parent, inner_slot)
        self._hang(inner, slot)

        self.flipped[fork] = flipped ^ self.flipped[parent]
        self.flipped[parent] = flipped
        self.flipped[inner] ^= flipped

        whole = self.size[parent]
        self.size[parent] = whole - self.size[fork] + self.size[inner]
        self.size[fork] = whole
