"""Homing and moves, each checked against where the controller says that the arm is."""

import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from beltsort.drivers.grbl.link import Link, Unknown, Upset
from beltsort.drivers.grbl.options import GrblOptions
from beltsort.drivers.grbl.replies import Status, parse_point
from beltsort.drivers.grbl.settings import Frame, Settings, Unfit, read_frame, read_settings
from beltsort.drivers.grbl.survey import homing_hazard
from beltsort.drivers.grbl.template import HALF_TURN, MODES, PROBE, Line, output_words

_HAL = "[FIRMWARE:grblHAL]"
_TOUCH = re.compile(r"\[PRB:(.*):([01])\]")


@dataclass(frozen=True)
class Rest:
    """Where the last checked motion left the homed arm."""

    frame: Frame
    place: Mapping[str, float]
    outputs: set[str]
    # The link's count at that time.
    mishaps: int


class Machine:
    """Moves the arm through one link, and remembers where that left it.

    A new link starts unhomed, because nothing says what happened to the arm before it.
    `ask_permission` is called just before a motion's first line, and raises to withhold it.
    """

    def __init__(
        self, link: Link, options: GrblOptions, ask_permission: Callable[[], None]
    ) -> None:
        self.link = link
        self._options = options
        self._template = options.template()
        self._ask_permission = ask_permission
        self._rest: Rest | None = None

    def rest(self, status: Status | None) -> Rest | None:
        """Return where the arm rests, or None if it is not homed or was touched since."""
        rest = self._rest
        if not (
            rest
            and status
            and rest.mishaps == self.link.mishaps
            and self._fault(rest.frame, status, rest.place) is None
        ):
            self._rest = None
        return self._rest

    async def inspect(self, status: Status) -> Settings:
        """Read the controller's settings. Raises `Unfit`."""
        listing = []
        for command, marker in (("$I", "[VER:"), ("$$", "$1"), ("$N", "$N0=")):
            listing += await self.link.query(command, marker)
        # grblHAL can be built to pass for Grbl 1.1f. It then tells the rest only when asked.
        if _HAL not in listing and any(text.startswith("[VER:1.1f") for text in listing):
            with suppress(Unknown):
                listing += await self.link.query("$I+", "")
            if _HAL in listing:
                listing += await self.link.query("$+", "$1")
        return read_settings(listing, status, self._options)

    async def frame(self, settings: Settings) -> Frame:
        return read_frame(await self.link.query("$#", "[G54:"), settings)

    async def home(self, status: Status) -> None:
        """Home with the outputs as they rest between moves. Raises `Unfit` before any motion.

        A reset turns every output off, which closes a gripper that holds when off, perhaps around
        the samples of the last move. So the outputs are put back first.
        """
        self._rest = None
        settings = await self.inspect(status)
        if hazard := homing_hazard(settings, self._template):
            raise Unfit(hazard)
        outputs = await self._require_empty_gripper()
        self._ask_permission()
        if not settings.homing_clears_outputs and self._lacking_rest(outputs):
            # An alarm locks out the outputs too. No axis is moved between this and `$H`.
            await self.link.run("$X")
            await self._restore_outputs(outputs)
        await self.link.run("$H")
        await self.link.run(MODES)
        frame = await self.frame(settings)
        self.link.reported_offset = None
        place = await self._arrive(frame, {})
        outputs = await self._restore_outputs(await self._outputs())
        homed = Rest(frame, place, outputs, self.link.mishaps)
        # Homing leaves the wrist beside its switch, from where a turn would not be a half turn.
        await self._follow(homed, [self._template.turn_alone], {"turn": self._turn(place)})

    def next_turn(self, rest: Rest) -> float:
        """Return the value of `{turn}` that takes the wrist to the other end of its swing."""
        return HALF_TURN - self._turn(rest.place)

    async def perform(
        self, start: Rest, lines: Iterable[Line], values: Mapping[str, float]
    ) -> float | None:
        """Carry out a template from where the arm rests, and return where any probe touched.

        Raises `Upset`.
        """
        await self._confirm_outputs(start.outputs, set())
        self._ask_permission()
        return await self._follow(start, lines, values)

    async def _follow(
        self, start: Rest, lines: Iterable[Line], values: Mapping[str, float]
    ) -> float | None:
        """Send each line once, and return when the arm stands where they lead.

        A line that is damaged on the wire may still get its `ok`, and the next could hide the
        harm. So none goes out until the position and the outputs show the effect of the last.
        """
        self._rest = None
        place, target, outputs = start.place, dict(start.place), start.outputs
        touched = None
        for line in lines:
            await self.link.run(line.text(values))
            target |= line.target(values)
            if PROBE in line.words:
                (axis,) = line.axes
                touched = await self._find_touch(start.frame, axis, place[axis], target)
            place = await self._arrive(start.frame, target)
            outputs = await self._confirm_outputs(outputs, line.outputs)
        self._rest = replace(start, place=place, outputs=outputs)
        return touched

    async def _find_touch(
        self, frame: Frame, axis: str, began: float, target: dict[str, float]
    ) -> float | None:
        """Return where the probe touched, if it did, and cut `target` short to where it stopped.

        It asks `$#`, since grblHAL can be set not to report a touch by itself.
        """
        await self.link.run("G4 P0")
        stopped = frame.locate(await self.link.calm_status()).get(axis, began)
        reports = map(_TOUCH.fullmatch, await self.link.query("$#", "[PRB:"))
        if (report := next(filter(None, reports), None)) is None or report[2] == "0":
            return None
        touch = frame.locate(Status("Idle", machine=parse_point(report[1])))
        slack = frame.settings.tolerance(axis)
        # A touch that is not on the way that the probe has just come is an old or damaged one.
        if not (
            frame.matches(touch, {other: mm for other, mm in target.items() if other != axis})
            and min(began, stopped) - slack <= touch[axis] <= max(began, stopped) + slack
        ):
            raise Upset(f"the probe is said to have touched at {_shown(touch)}, where it never was")
        target[axis] = stopped
        return touch[axis]

    async def _require_empty_gripper(self) -> set[str]:
        """Return the outputs. Raises `Upset` if they show a move that was left half done."""
        modes = await self._modes()
        outputs = set(output_words(modes))
        if left_on := self._template.passing_outputs & outputs:
            raise Upset(f"{min(left_on)} is still on, so the gripper may hold samples")
        # A reset also clears the feed rate. With one still set, a line turned the output off.
        has_feed = any(word[0] == "F" and word.strip("F0.") for word in modes)
        if has_feed and not self.link.restarts and (lacking := self._lacking_rest(outputs)):
            raise Upset(f"{lacking[0].words[0]} was left off, so the gripper may hold samples")
        return outputs

    def _lacking_rest(self, outputs: set[str]) -> list[Line]:
        """Return the lines that would bring these outputs back to how they rest."""
        return [line for line in self._template.resting_lines if _unmet(line.outputs, outputs)]

    async def _restore_outputs(self, outputs: set[str]) -> set[str]:
        for line in self._lacking_rest(outputs):
            await self.link.run(line.text({}))
            await self.link.run(self._template.longest_dwell)
            outputs = await self._confirm_outputs(outputs, line.outputs)
        return outputs

    async def _confirm_outputs(self, before: set[str], wanted: set[str]) -> set[str]:
        """Check the outputs, since one flipped bit turns M8 into M9, or a blank into a toggle."""
        outputs = await self._outputs()
        if unmet := _unmet(wanted, outputs):
            raise Upset(f"the controller did not carry out {min(unmet)}")
        if not wanted and outputs != before:
            raise Upset(f"the outputs changed unasked to {' '.join(sorted(outputs))}")
        return outputs

    async def _outputs(self) -> set[str]:
        return set(output_words(await self._modes()))

    async def _modes(self) -> list[str]:
        listing = await self.link.query("$G", "[GC:")
        modes = [text for text in listing if text.startswith("[GC:")][-1]
        return modes.removeprefix("[GC:").removesuffix("]").split()

    async def _arrive(self, frame: Frame, target: Mapping[str, float]) -> dict[str, float]:
        # This `ok` comes when motion has ended, but also when it was aborted.
        await self.link.run("G4 P0")
        status = await self.link.calm_status()
        if fault := self._fault(frame, status, target):
            raise Upset(fault)
        return frame.locate(status)

    def _fault(self, frame: Frame, status: Status, target: Mapping[str, float]) -> str | None:
        offset, place = self.link.reported_offset, frame.locate(status)
        if status.state != "Idle":
            return f"the controller is in {status.state} where it should be idle"
        if offset and not frame.has_offset(offset):
            return "the controller's work offset has changed since homing"
        if not (place and frame.matches(place, target)):
            return f"the arm stands at {_shown(place)} and not at {_shown(target)}"
        return None

    def _turn(self, place: Mapping[str, float]) -> float:
        """Return the value of `{turn}` that is nearest to where the wrist is."""
        wrist, line = self._template.wrist, self._template.turn_alone
        return min(
            (0.0, HALF_TURN),
            key=lambda turn: abs(line.target({"turn": turn})[wrist] - place[wrist]),
        )


def _unmet(wanted: set[str], outputs: set[str]) -> set[str]:
    # A Grbl that was built without a variable spindle reports no S.
    reported = {word[0] for word in outputs} | {"M"}
    return {word for word in wanted - outputs if word[0] in reported}


def _shown(place: Mapping[str, float]) -> str:
    return " ".join(f"{axis}{mm:.3f}" for axis, mm in place.items()) or "an unknown point"
