"""The person who puts trays on an emulator's belt, as the command's flags say."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from beltsort.drivers.abilities import Seen
from beltsort.drivers.trays import another_tray, made_up_tray
from beltsort.emulator.belt import Belt
from beltsort.errors import SetupError
from beltsort.formats.batch import Batch


@dataclass
class Loader:
    """Loads `batch`, or with none a made-up tray that fills the belt."""

    belt: Belt
    batch: Batch | None = None
    seed: int = 0
    # The origins whose labels can't be read.
    smudge: Sequence[int] = ()

    def __post_init__(self) -> None:
        needed = max([len(self.batch.heights) if self.batch else 0, *self.smudge])
        if needed > self.belt.slots:
            raise SetupError(f"that takes {needed} slots, and the belt has {self.belt.slots}")

    def load(self, how: str = "as_listed") -> None:
        """`how` may also be `shuffled`, which gives a new order each time, or `another_tray`."""
        tray = self._tray()
        if how == "another_tray":
            tray = another_tray(len(tray), self.seed)
        self.belt.load(tray, shuffle=self.seed if how == "shuffled" else None)
        self.belt.smudged = set(self.smudge)
        self.seed += 1

    def _tray(self) -> list[Seen]:
        if self.batch is None:
            return made_up_tray(self.belt.slots)
        ids = self.batch.ids or [None] * len(self.batch.heights)
        return [
            Seen(empty=True) if height is None else Seen(code, Decimal(str(height)))
            for code, height in zip(ids, self.batch.heights, strict=True)
        ]
