"""Read a line of G-code as Grbl does. It shares no code with the driver, which it has to judge."""

import re
from dataclasses import dataclass, field

AXES = "XYZABC"
_WORD = re.compile(r"([A-Z])([-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+))?")
_GROUP_OF = {
    **dict.fromkeys(("G0", "G1", "G38.3"), "motion"),
    **dict.fromkeys(("G4", "G10"), "once"),
    **dict.fromkeys(("G20", "G21"), "units"),
    **dict.fromkeys(("G90", "G91"), "distance"),
    **dict.fromkeys(("M3", "M4", "M5"), "spindle"),
    **dict.fromkeys(("M7", "M8", "M9"), "coolant"),
    "G54": "coordinates",
    "G94": "feed",
}


class Rejected(Exception):
    """The line is answered with `error:code`."""

    def __init__(self, code: int) -> None:
        self.code = code


@dataclass
class Block:
    # Such as {"motion": "G1"}.
    commands: dict[str, str] = field(default_factory=dict)
    # Such as {"X": -21.0}.
    values: dict[str, float] = field(default_factory=dict)


def without_padding(line: bytes) -> str:
    """Return the line in upper case, without its comments and blanks."""
    return re.sub(r"\([^)]*\)?|;.*|[\x00- /]", "", line.decode("ascii")).upper()


def parse_block(line: str, axes: str, *, has_mist: bool) -> Block:
    block = Block()
    while line:
        if not (match := _WORD.match(line)):
            raise Rejected(1)
        letter, number = match.groups()
        if number is None:
            raise Rejected(2)
        if letter in "GM":
            command = f"{letter}{float(number):g}"
            if command not in _GROUP_OF or (command == "M7" and not has_mist):
                raise Rejected(20)
            if _GROUP_OF[command] in block.commands:
                raise Rejected(21)
            block.commands[_GROUP_OF[command]] = command
        elif letter not in axes + "FLPS":
            raise Rejected(20)
        elif letter in block.values:
            raise Rejected(25)
        elif letter in "FPS" and float(number) < 0:
            raise Rejected(4)
        else:
            block.values[letter] = float(number)
        line = line[match.end() :]
    if "once" in block.commands and "P" not in block.values:
        raise Rejected(28)
    return block
