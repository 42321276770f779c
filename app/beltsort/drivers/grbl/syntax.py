"""Read and check an arm's templates at start-up.

Only G-code whose end point is known beforehand is taken, because a move counts as done when the
controller stands at that point. A probe is the one exception, and must go back to a known point.
"""

import re
from collections.abc import Iterable, Mapping

from beltsort.drivers.grbl.template import (
    AXES,
    HALF_TURN,
    MODES,
    PLACES,
    PROBE,
    Coordinate,
    Line,
    Template,
    placeholders,
)
from beltsort.errors import quoted

_LONGEST_LINE = 79
_COMMENT = re.compile(r"\([^()]*\)|;.*")
_WORD = re.compile(r"([A-Za-z])([-+]?)(?:\{([^{}]*)\}|([0-9]+\.?[0-9]*|\.[0-9]+))")
_OUTPUTS = {3: "spindle", 4: "spindle", 5: "spindle", 7: "coolant", 8: "coolant", 9: "coolant"}
_WHY_NOT = {
    "G91": "makes moves relative",
    "G20": "switches to inches",
    "G38.2": f"raises an alarm at an empty slot, so a gauge's probe takes {PROBE}",
    "G93": "changes what F means",
    **dict.fromkeys(("G10", "G43.1", "G49", "G92", "G92.1"), "changes an offset"),
    **dict.fromkeys(("G53", "G55", "G56", "G57", "G58", "G59"), "leaves the G54 coordinates"),
    **dict.fromkeys(("G28", "G30"), "goes to a point that only the controller knows"),
    **dict.fromkeys(("M0", "M1", "M2", "M30"), "pauses or ends a program"),
}


def parse_template(source: str, first_mm: float, last_mm: float) -> Template:
    """Read `reverse`, for jaws that stay between these two points.

    Raises `ValueError`, which names the line.
    """
    # Numbers have three decimals, so a line is longest where its values are furthest from zero.
    extremes = [
        placeholders(start, end, HALF_TURN) | {"width": abs(last_mm - first_mm)}
        for start in (first_mm, last_mm)
        for end in (first_mm, last_mm)
    ]
    lines = _lines(source, extremes)
    used = {value.placeholder for line in lines for value in line.axes.values()}
    if len(used.intersection(PLACES)) < 2:
        raise ValueError(
            "the template needs two of {start}, {end}, {center} and {width} to find the samples"
        )
    return _with_wrist(lines)


def parse_park(source: str, wrist: str) -> tuple[Line, ...]:
    """Read `park`. Raises `ValueError`."""
    return _between_moves("parking", source, wrist)


def parse_point(source: str, wrist: str, first_mm: float, last_mm: float) -> tuple[Line, ...]:
    """Read `point`, for a `{center}` that stays between these two points. Raises `ValueError`."""
    lines = _between_moves("pointing", source, wrist, centers=(first_mm, last_mm))
    if source and not any(value.placeholder for line in lines for value in line.axes.values()):
        raise ValueError("the template needs {center} to find the position")
    return lines


def parse_probe(source: str, wrist: str) -> tuple[Line, ...]:
    """Read a gauge's `probe`. Raises `ValueError`."""
    lines = _between_moves("probing", source, wrist, may_probe=True)
    touching = [line for line in lines if PROBE in line.words]
    if source and not (len(touching) == 1 and len(touching[0].axes) == 1):
        raise ValueError(f"the template needs exactly one {PROBE}, which moves one axis")
    for touch in touching:
        if not any(
            line.number > touch.number and touch.axes.keys() <= line.axes.keys() for line in lines
        ):
            raise ValueError(f"line {touch.number}: a later G0 or G1 must lift the probe again")
    return lines


def _between_moves(
    what: str, source: str, wrist: str, *, centers: tuple[float, ...] = (), may_probe: bool = False
) -> tuple[Line, ...]:
    """Read a template that leaves the gripper as a move does."""
    extremes = [dict.fromkeys((*PLACES, "turn"), mm) for mm in centers or (0.0,)]
    lines = _lines(source, extremes, may_probe=may_probe)
    known = (None, "center") if centers else (None,)
    for line in lines:
        if any(value.placeholder not in known for value in line.axes.values()):
            but = " but {center}" if centers else ""
            why = f"{what} belongs to no move, so it has no placeholders{but}"
        elif line.outputs or wrist in line.axes:
            why = f"{what} must leave the outputs and the wrist as they are, ready for a move"
        else:
            continue
        raise ValueError(f"line {line.number}: {why}")
    return lines


def _lines(
    source: str, extremes: Iterable[Mapping[str, float]], *, may_probe: bool = False
) -> tuple[Line, ...]:
    lines: list[Line] = []
    modal: dict[str, str] = {}
    for number, written in enumerate(re.split(r"\r\n|\r|\n", source), 1):
        try:
            line = _line(number, written, modal, may_probe)
            if (length := max(len(line.text(values)) for values in extremes)) > _LONGEST_LINE:
                raise ValueError(
                    f"it is sent as up to {length} characters and Grbl takes {_LONGEST_LINE}; "
                    "split it"
                )
        except ValueError as error:
            raise ValueError(f"line {number}, {quoted(written.strip())}: {error}") from None
        if line.words:
            lines.append(line)
    return tuple(lines)


def _with_wrist(lines: tuple[Line, ...]) -> Template:
    turns = [
        (line, axis)
        for line in lines
        for axis, value in line.axes.items()
        if value.placeholder == "turn"
    ]
    if not turns:
        raise ValueError("no line has {turn}, so nothing shows that the samples were turned")
    (turning, wrist), *more = turns
    again = [line for line, _ in more] + [
        line for line in lines if wrist in line.axes and line is not turning
    ]
    if again:
        raise ValueError(
            f"line {again[0].number}: only {wrist}{{turn}} on line {turning.number} may move the "
            "wrist, or a move could leave the samples as they were"
        )
    motion = tuple(word for word in turning.words if word[0] in "GF")
    return Template(lines, wrist, Line(turning.number, motion, {wrist: turning.axes[wrist]}))


def _line(number: int, written: str, modal: dict[str, str], may_probe: bool) -> Line:
    """`modal` carries the kind of motion and the feed from one line to the next."""
    words: dict[str, str] = {}
    axes: dict[str, Coordinate] = {}
    for letter, value in _words(written):
        if letter in AXES:
            if letter in axes:
                raise ValueError(f"{letter} occurs twice")
            axes[letter] = value
            continue
        if value.placeholder:
            raise ValueError(f"{{{value.placeholder}}} can only follow an axis letter")
        word = letter + f"{value.at({}):.3f}".rstrip("0").rstrip(".")
        if word in MODES.split():
            continue
        group = "G" if may_probe and word == PROBE else _group(word, value.at({}))
        if group in words:
            raise ValueError(f"{words[group]} and {word} can't share a line")
        words[group] = word
    dwells = words.get("G") == "G4"
    if dwells != ("P" in words) or (dwells and axes):
        raise ValueError("write a wait as G4 P<seconds>, on a line with no motion")
    if "F" in words:
        modal["F"] = words.pop("F")
    if "G" in words and not dwells:
        modal["G"] = words.pop("G")
    if axes:
        if "G" not in modal:
            raise ValueError("no G0 or G1 comes before this motion")
        words["G"] = modal["G"]
        if words["G"] != "G0":
            if "F" not in modal:
                raise ValueError(f"{words['G']} needs a feed rate, such as F600")
            words["F"] = modal["F"]
    return Line(number, tuple(words.values()), axes)


def _group(word: str, value: float) -> str:
    """Return the name shared by words that exclude each other. An unknown word is refused."""
    letter = word[0]
    if word in ("G0", "G1", "G4"):
        return "G"
    if letter == "M" and value in _OUTPUTS:
        return _OUTPUTS[int(value)]
    if letter in "FPS":
        if value < 0 or word == "F0":
            raise ValueError(f"{word} is too low")
        return letter
    why = _WHY_NOT.get(word, "is not supported")
    raise ValueError(f"{word} {why}; use only G0, G1, G4, M3, M4, M5, M7, M8, M9, F, P, S and axes")


def _words(written: str) -> list[tuple[str, Coordinate]]:
    rest = _COMMENT.sub("", written).replace(" ", "").replace("\t", "")
    if "$" in rest:
        raise ValueError("$ commands change the controller, and have no place in a move")
    if found := re.search(r"[^ -}]|[?!]", rest):
        raise ValueError(f"Grbl may take {found[0]!a} as a real-time command")
    words = []
    while rest:
        if not (match := _WORD.match(rest)):
            raise ValueError(f"expected a letter and a number or placeholder at {quoted(rest)}")
        letter, sign, name, digits = match.groups()
        if name is not None and name not in (*PLACES, "turn"):
            raise ValueError(
                f"{quoted(name)} is no placeholder; use start, end, center, width or turn"
            )
        if (size := float(digits or 1)) >= 1e6:
            raise ValueError(f"the number after {letter} is too large")
        words.append((letter.upper(), Coordinate(-size if sign == "-" else size, name)))
        rest = rest[match.end() :]
    return words
