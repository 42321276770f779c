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
        # Where the last probe ended, and whether it had touched.
        self.probed = ((0.0,) * len(self.axes), False)
        # grblHAL's COMPATIBILITY_LEVEL. From 1 on it passes for Grbl, and from 2 on in `$$` too.
        self.compatibility = 0
        self._reports = 0

    @property
    def banner(self) -> str:
        if self.hal and not self.compatibility:
            return "GrblHAL 1.1f ['$' or '$HELP' for help]"
        return f"Grbl 1.1{'f' if self.hal else 'h'} ['$' for help]"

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

    def list_build(self, *, in_full: bool) -> list[str]:
        if self.hal:
            name = ["[FIRMWARE:grblHAL]"] if in_full or not self.compatibility else []
            return ["[VER:1.1f:beltsort emulator]", "[OPT:VNM,100,1024]", *name]
        return ["[VER:1.1h.20190830:beltsort emulator]", "[OPT:V,15,128]"]

    def list_settings(self, *, in_full: bool = False) -> list[str]:
        return [
            f"${number}={value:.{3 if 100 <= number < 200 else 0}f}"
            for number, value in sorted(self.settings.items())
            if in_full or self.compatibility < 2 or number <= 32 or 100 <= number < 200
        ]

    def list_offsets(self) -> list[str]:
        none = self._show((0.0,) * len(self.axes))
        return [
            f"[G54:{self._show(self.offset)}]",
            f"[G92:{none}]",
            "[TLO:0.000]",
            self.probe_report,
        ]

    @property
    def probe_report(self) -> str:
        return f"[PRB:{self._show(self.probed[0])}:{self.probed[1]:d}]"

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
