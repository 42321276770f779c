"""An emulator's belt: a plain list, which shares no code with the planner that it judges."""

from beltsort.emulator.state import SavedState


class Belt:
    """The samples as they really lie. Each is labelled with its origin."""

    def __init__(self, slots: int, state: SavedState | None = None) -> None:
        self.slots = slots
        self.state = state or SavedState()
        # Every reversal since the batch was loaded or the emulator started, in order.
        self.moves: list[tuple[int, int]] = []
        self.samples = list(range(1, slots + 1))
        saved = self.state.get("belt")
        if saved is None:
            self._save()
        elif _is_order_of(saved, self.samples):
            self.samples = list(saved)
        else:
            raise self.state.misfit(f"its belt does not have {slots} slots")

    def load(self) -> None:
        """Take the samples off and put a fresh batch on."""
        self.samples = list(range(1, self.slots + 1))
        self.moves = []
        self._save()

    def reverse(self, a: int, b: int) -> None:
        self.samples[a - 1 : b] = self.samples[a - 1 : b][::-1]
        self.moves.append((a, b))
        self._save()

    def _save(self) -> None:
        self.state.put("belt", self.samples)


def _is_order_of(saved: object, labels: list[int]) -> bool:
    return (
        isinstance(saved, list)
        and all(isinstance(label, int) for label in saved)
        and sorted(saved) == labels
    )
