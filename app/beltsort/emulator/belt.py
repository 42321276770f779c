"""An emulator's belt: a plain list, which shares no code with the planner that it judges."""

import random
from collections.abc import Sequence
from dataclasses import replace

from beltsort.drivers.abilities import Seen
from beltsort.drivers.trays import made_up_tray, tray_from, tray_rows
from beltsort.emulator.state import SavedState

_EMPTY = Seen(empty=True)


class Belt:
    """The samples as they really lie, and what can befall them."""

    def __init__(self, slots: int, state: SavedState | None = None) -> None:
        self.slots = slots
        self.state = state or SavedState()
        # Every reversal since the batch was loaded or the emulator started, in order.
        self.moves: list[tuple[int, int]] = []
        # The origin at each position, and what each origin is. An empty slot has an origin too.
        self.samples = list(range(1, slots + 1))
        self.tray = made_up_tray(slots)
        # The origins whose labels can't be read.
        self.smudged: set[int] = set()
        # After each loading, this move loses its first sample, or leaves its first two swapped.
        self.drop_at_move: int | None = None
        self.swap_at_move: int | None = None
        saved = self.state.get("belt")
        self.restored = saved is not None
        if saved is None:
            self._save()
        elif _is_order_of(saved, self.samples):
            self.samples = list(saved)
            self._restore_tray()
        else:
            raise self.state.misfit(f"its belt does not have {slots} slots")

    def load(self, tray: Sequence[Seen] | None = None, *, shuffle: int | None = None) -> None:
        """Put a fresh batch on: `tray`, or the same again. `shuffle` seeds another order."""
        if tray is not None and tray != self.tray:
            self.tray = list(tray)
            self._save_tray()
        self.samples = list(range(1, self.slots + 1))
        if shuffle is not None:
            count = len(self.tray)
            self.samples[:count] = random.Random(shuffle).sample(self.samples[:count], count)
        self.moves, self.smudged = [], set()
        self._save()

    def lying(self, position: int) -> Seen:
        """Return what truly lies at a position."""
        origin = self.samples[position - 1]
        return self.tray[origin - 1] if origin <= len(self.tray) else _EMPTY

    def visible(self, position: int) -> Seen:
        """Return what sensors over a position make of it. Position 0 is none."""
        if not position:
            return Seen()
        sample = self.lying(position)
        return replace(sample, id=None) if self.samples[position - 1] in self.smudged else sample

    def reverse(self, a: int, b: int) -> None:
        self.samples[a - 1 : b] = self.samples[a - 1 : b][::-1]
        self.moves.append((a, b))
        if len(self.moves) == self.drop_at_move:
            self.drop(a)
        if len(self.moves) == self.swap_at_move:
            self.swap(a, a + 1)
        self._save()

    def swap(self, a: int, b: int) -> None:
        self.samples[a - 1], self.samples[b - 1] = self.samples[b - 1], self.samples[a - 1]
        self._save()

    def drop(self, position: int) -> None:
        """The sample falls off the belt."""
        if not self.lying(position).empty:
            self.tray[self.samples[position - 1] - 1] = _EMPTY
            self._save_tray()

    def smudge(self, position: int) -> None:
        self.smudged.add(self.samples[position - 1])

    def _save(self) -> None:
        self.state.put("belt", self.samples)

    def _save_tray(self) -> None:
        self.state.put("tray", tray_rows(self.tray))

    def _restore_tray(self) -> None:
        try:
            if (rows := self.state.get("tray")) is not None:
                self.tray = tray_from(rows)
        except (ArithmeticError, TypeError, ValueError):
            raise self.state.misfit("its tray can't be read") from None


def _is_order_of(saved: object, labels: list[int]) -> bool:
    return (
        isinstance(saved, list)
        and all(isinstance(label, int) for label in saved)
        and sorted(saved) == labels
    )
