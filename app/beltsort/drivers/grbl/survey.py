"""Find what would go wrong only later, at the belt's far end or at a stop, without moving."""

from collections.abc import Iterator

from beltsort.drivers.grbl.options import GrblOptions
from beltsort.drivers.grbl.settings import Frame, Settings
from beltsort.drivers.grbl.template import AXES, Template


def survey(frame: Frame, options: GrblOptions) -> Iterator[str]:
    """Yield each problem, with its remedy."""
    settings, template = frame.settings, options.template()
    for axis, extent in options.extents().items():
        index = AXES.index(axis)
        if settings.homing_leaves_out(axis):
            yield (
                f"homing leaves {axis} out, so after a reboot the controller can't know where it "
                f"is; add {1 << index} to one of the homing cycles, which start at $44"
            )
        if 130 + index not in settings.values:
            yield f"the controller gave no usable ${130 + index}, which is the travel of {axis}"
        # To grblHAL, a travel of zero means an axis without ends.
        elif settings.values[130 + index] or not settings.is_hal:
            low, high = (
                end - frame.offset[index] * settings.unit for end in _travel(settings, axis)
            )
            if round(low, 3) > extent[0] or round(high, 3) < extent[1]:
                yield (
                    f"jobs take {axis} from {extent[0]:g} to {extent[1]:g}, but its travel "
                    f"allows only {low:g} to {high:g}; check ${130 + index}, the G54 zero and the "
                    "arm's measures"
                )
    if settings.is_hal and settings.has_bit(63, 2) and template.uses_spindle:
        yield "a stop would drop the level of the M3 or M4 output; take 4 off the value of $63"
    if hazard := homing_hazard(settings, template):
        yield hazard


def homing_hazard(settings: Settings, template: Template) -> str | None:
    """Say why homing could take samples with it, if it could."""
    if not (settings.homing_clears_outputs and template.resting_lines) or template.ends_clear:
        return None
    return (
        f"grblHAL turns {template.resting_lines[-1].words[0]} off while it homes, and the template "
        "ends with the gripper at the samples, so homing would carry them off; "
        "end the template by lifting the gripper clear"
    )


def _travel(settings: Settings, axis: str) -> tuple[float, float]:
    """Return the ends of an axis's travel, in machine coordinates."""
    index = AXES.index(axis)
    length = settings.values[130 + index]
    if "Z" in (settings.build or ""):
        # This build puts the zero where homing ends, whichever end that is.
        return (0, length) if settings.has_bit(23, index) else (-length, 0)
    # With hard limits on, a target right at a switch trips it. grblHAL keeps the pull-off free.
    spare = settings.values.get(27, 0) if settings.is_hal else 0.01
    spare *= settings.has_bit(21, 0)
    return -length + spare, -spare
