"""What a Grbl board stores and how it reports it: settings, offsets and positions."""

from beltsort.emulator.grbl.gantry import Gantry
from beltsort.emulator.grbl.gcode import AXES
from beltsort.emulator.grbl.layout import Point

_REPORTS_PER_OFFSET = 10


class Board:
    """A board that was set up for its gantry. With `hal` it runs grblHAL, and else stock Grbl."""

    def __init__(self, gantry: Gantry, *, hal: bool) -> None:
        self.gantry = gantry
        self.hal = hal
        self.axes = AXES[: len(gantry.at)]
        self.settings: dict[int, float] = {10: 1, 13: 0, 20: 0, 21: 1, 22: 1, 23: 0, 27: 1, 32: 0}
        if hal:
            # Z is homed first, and then all the others.
            self.settings |= {44: 4, 45: 2 ** len(self.axes) - 1 - 4, 63: 3, 376: 7}
        for axis, travel in enumerate(gantry.layout.travel):
            self.settings |= {100 + axis: 250, 130 + axis: travel}
        self.startup_lines = ["", ""]
        # The G54 work offset.
        self.offset = gantry.layout.origin
        # Where on the gantry the board believes machine zero to be. Only homing gets it right.
        self.zero = gantry.at
        self._reports = 0

    @property
    def banner(self) -> str:
        return "GrblHAL 1.1f ['$' or '$HELP' for help]" if self.hal else "Grbl 1.1h ['$' for help]"

    def report_offset_next(self) -> None:
        self._reports = 0

    def status(self, state: str, feed: float, more: str = "") -> str:
        point = minus(self.gantry.at, self.zero)
        if int(self.settings[10]) & 1:
            place = f"MPos:{self._show(point)}"
        else:
            place = f"WPos:{self._show(minus(point, self.offset))}"
        extras = {0: f"|WCO:{self._show(self.offset)}", 1: "|Ov:100,100,100"}
        extra = extras.get(self._reports % _REPORTS_PER_OFFSET, "")
        self._reports += 1
        return f"<{state}|{place}|FS:{feed:.0f},0{extra}{more}>"

    def list_build(self) -> list[str]:
        if self.hal:
            return ["[VER:1.1f:beltsort emulator]", "[OPT:VNM,100,1024]", "[FIRMWARE:grblHAL]"]
        return ["[VER:1.1h.20190830:beltsort emulator]", "[OPT:V,15,128]"]

    def list_settings(self) -> list[str]:
        return [
            f"${number}={value:.{3 if 100 <= number < 200 else 0}f}"
            for number, value in sorted(self.settings.items())
        ]

    def list_offsets(self) -> list[str]:
        none = self._show((0.0,) * len(self.axes))
        return [f"[G54:{self._show(self.offset)}]", f"[G92:{none}]", "[TLO:0.000]"]

    def _show(self, point: Point) -> str:
        # A rotary axis is reported in degrees, whatever `$13` says.
        rotary = int(self.settings.get(376, 0)) << 3
        return ",".join(
            f"{value / 25.4 + 0.0:.4f}"
            if self.settings[13] and not rotary >> axis & 1
            else f"{value + 0.0:.3f}"
            for axis, value in enumerate(point)
        )


def minus(p: Point, q: Point) -> Point:
    return tuple(a - b for a, b in zip(p, q, strict=True))
