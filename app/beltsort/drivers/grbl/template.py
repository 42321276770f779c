"""An arm's G-code templates, and their lines filled in for a move.

Lines are rebuilt from their words, so the user's own text never reaches the controller, and each
motion carries the modes that a reset would clear.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

AXES = "XYZABC"
HALF_TURN = 180.0
# Millimetres, absolute targets, feed by the minute, and the first work coordinate system.
MODES = "G21 G90 G94 G54"

PLACES = ("start", "end", "center", "width")
# Moves until the probe touches, and raises no alarm if it never does.
PROBE = "G38.3"
_SPINDLE = ("M3", "M4")
# For each word that switches an output on, the words that switch it off.
_ENDS = {"M3": ("M4", "M5"), "M4": ("M3", "M5"), "M7": ("M9",), "M8": ("M9",)}
_OUTPUT = re.compile(r"M[345789]|S([0-9]{1,9}(?:\.[0-9]*)?)")


@dataclass(frozen=True)
class Coordinate:
    """A plain number, or a placeholder with its sign."""

    factor: float
    placeholder: str | None = None

    def at(self, values: Mapping[str, float]) -> float:
        scale = values[self.placeholder] if self.placeholder else 1
        # Adding zero turns -0.0 into 0.0.
        return round(self.factor * scale, 3) + 0.0


@dataclass(frozen=True)
class Line:
    """One line of a template, with its number in the configuration."""

    number: int
    # All its words but the axes, as they are sent.
    words: tuple[str, ...]
    axes: Mapping[str, Coordinate]

    @property
    def outputs(self) -> set[str]:
        return set(output_words(self.words))

    def target(self, values: Mapping[str, float]) -> dict[str, float]:
        return {axis: coordinate.at(values) for axis, coordinate in self.axes.items()}

    def text(self, values: Mapping[str, float]) -> str:
        axes = [f"{axis}{value:.3f}" for axis, value in self.target(values).items()]
        commands = [word for word in self.words if word[0] in "GM"]
        rest = [word for word in self.words if word[0] not in "GM"]
        return " ".join([MODES] * bool(axes) + commands + axes + rest)


@dataclass(frozen=True)
class Template:
    """The lines that make one move. They also say how the outputs rest between moves."""

    lines: tuple[Line, ...]
    # The axis that `{turn}` drives.
    wrist: str
    # The turning line cut down to the wrist's own motion.
    turn_alone: Line

    @property
    def resting_lines(self) -> list[Line]:
        """The lines that switch on what a move leaves on, in the order in which it does so."""
        resting: dict[str, Line] = {}
        level: tuple[str, ...] = ()
        for line in self.lines:
            for word in line.words:
                if word[0] == "S":
                    level = (word,)
                    # A new level sets the spindle output again.
                    word = next((on for on in _SPINDLE if on in resting), word)
                resting = {on: at for on, at in resting.items() if word not in (on, *_ENDS[on])}
                if word in _ENDS:
                    resting[word] = line
        return [
            Line(line.number, (on, *level) if on in _SPINDLE else (on,), {})
            for on, line in resting.items()
        ]

    @property
    def longest_dwell(self) -> str:
        """The template's longest wait, which is taken to be enough for any output to act."""
        waits = (word for line in self.lines for word in line.words if word[0] == "P")
        return f"G4 {max(waits, key=lambda word: float(word[1:]), default='P0')}"

    @property
    def ends_clear(self) -> bool:
        """Whether the arm withdraws after its resting outputs are on, so that they may go off."""
        last = max((line.number for line in self.resting_lines), default=0)
        later = (line for line in self.lines if line.number > last)
        return any(line.axes or line.outputs & {"M5", "M9"} for line in later)

    @property
    def passing_outputs(self) -> set[str]:
        """The outputs that are set only in mid-move: a later line changes them again."""
        words = output_words(word for line in self.lines for word in line.words)
        ended = (_ENDS.keys() & words) - {line.words[0] for line in self.resting_lines}
        levels = [word for word in words if word[0] == "S"]
        # S0 shows nothing, since a reset leaves it too.
        return ended | set(levels) - {"S0", *levels[-1:]}

    @property
    def uses_spindle(self) -> bool:
        return any(map(self.uses, _SPINDLE))

    def uses(self, word: str) -> bool:
        return any(word in line.words for line in self.lines)


def output_words(words: Iterable[str]) -> list[str]:
    """Pick the words that set an output, with S rounded as Grbl reports it."""
    matches = filter(None, map(_OUTPUT.fullmatch, words))
    return [f"S{int(float(match[1]) + 0.5)}" if match[1] else match[0] for match in matches]


def placeholders(start: float, end: float, turn: float) -> dict[str, float]:
    """Return the placeholders' values for jaws that stand at `start` and `end`."""
    places = (start, end, (start + end) / 2, abs(end - start))
    return dict(zip(PLACES, places, strict=True), turn=turn)
