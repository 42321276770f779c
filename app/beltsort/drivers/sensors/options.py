"""The `scanner` and `gauge` tables of an arm, and what a sensor's reply means."""

import re
from decimal import Decimal
from typing import Annotated, Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from beltsort.drivers.address import Address, Baud

# Each character is sent as the one byte of its number.
Bytes = Annotated[str, Field(pattern=r"^[\x00-\xff]*$")]

# It names the kind of barcode, and is no part of the code.
_AIM_PREFIX = re.compile(r"^\][A-Za-z][0-9A-Za-z]")
_OUT_OF_RANGE = re.compile(r"[+-]?0*9{5,}")


class SensorOptions(BaseModel):
    """A device that answers a trigger with a line. With no `port`, the driver does the reading."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)
    presets: ClassVar[dict[str, dict[str, Any]]] = {}

    port: Address | None = None
    baud: Baud = 9600
    # Data bits, parity and stop bits.
    framing: str = Field(default="8N1", pattern="^[78][NEO][12]$")
    preset: str | None = None
    # Sent on connecting.
    setup: Bytes = ""
    trigger: Bytes = ""
    # Sent when a trigger may have had no reply.
    cancel: Bytes = ""
    end: Bytes = Field(default="\r", min_length=1)
    # Whole lines that are no reply, and text that is taken out of any line.
    ignore: tuple[str, ...] = ()
    remove: Bytes = ""
    # Replies that say that nothing was read.
    no_read: tuple[str, ...] = ()
    timeout_seconds: float = Field(default=1, gt=0, le=30)

    @model_validator(mode="before")
    @classmethod
    def _fill_in_preset(cls, table: Any) -> Any:
        if not isinstance(table, dict) or (name := table.get("preset")) is None:
            return table
        if not isinstance(name, str) or name not in cls.presets:
            raise ValueError(f"the preset must be one of {', '.join(cls.presets)}")
        return cls.presets[name] | table

    @model_validator(mode="after")
    def _can_be_triggered(self) -> Self:
        if self.port and not self.trigger:
            raise ValueError(f"give a trigger, or one of the presets {', '.join(self.presets)}")
        return self


class ScannerOptions(SensorOptions):
    presets: ClassVar[dict[str, dict[str, Any]]] = {
        "keyence": {
            "trigger": "LON\r",
            "cancel": "LOFF\r",
            "ignore": ["OK,LON", "OK,LOFF"],
            "no_read": ["ERROR", "NG", "ERR99"],
        },
        "honeywell": {"trigger": "\x16T\r", "cancel": "\x16U\r"},
        "cognex": {
            "setup": "||>SET COM.DMCC-RESPONSE 0\r\n",
            "trigger": "||>TRIGGER ON\r\n",
            "cancel": "||>TRIGGER OFF\r\n",
        },
        "gm65": {
            "trigger": "\x7e\x00\x08\x01\x00\x02\x01\xab\xcd",
            "remove": "\x02\x00\x00\x01\x00\x33\x31",
        },
    }

    def value(self, reply: str) -> str | None:
        """Return the id in a reply. One with bytes that are no text was damaged on its way."""
        code = _AIM_PREFIX.sub("", reply).strip()
        return code if code and code.isprintable() and code not in self.no_read else None

    def tells_apart(self, one: str, other: str) -> bool:
        return one != other


class GaugeOptions(SensorOptions):
    presets: ClassVar[dict[str, dict[str, Any]]] = {
        "keyence-il": {"trigger": "M0\r\n", "pattern": r"M0,([+-]\d+\.\d+)"},
    }

    # G-code that touches the sample, in place of a `port`.
    probe: str = ""
    # It must match the whole reply, and its group is the number.
    pattern: str = r"([+-]?\d+\.\d+)"
    scale: Decimal = Decimal(1)
    offset: Decimal = Decimal(0)
    min: Decimal | None = None
    max: Decimal | None = None
    # How far a reading may lie from the true height.
    tolerance: Decimal = Field(default=Decimal("0.1"), ge=0)

    def value(self, reply: str) -> Decimal | None:
        """Return the height in a reply, which is never an error code or an out-of-range mark."""
        found = re.fullmatch(self.pattern, reply, re.ASCII)
        if not (found and found[1]) or reply in self.no_read:
            return None
        # Gauges show nines when out of range, and whole numbers such as 911 for their errors.
        if _OUT_OF_RANGE.fullmatch(found[1].replace(".", "")):
            return None
        if "." not in found[1] and self.max is None:
            return None
        try:
            return self.height(Decimal(found[1]))
        except ArithmeticError:
            return None

    def height(self, measured: Decimal) -> Decimal | None:
        height = self.offset + self.scale * measured
        low, high = (height if end is None else end for end in (self.min, self.max))
        return height if height.is_finite() and low <= height <= high else None

    def tells_apart(self, one: Decimal, other: Decimal) -> bool:
        return abs(one - other) > 2 * self.tolerance

    @field_validator("pattern")
    @classmethod
    def _has_one_group(cls, pattern: str) -> str:
        try:
            groups = re.compile(pattern, re.ASCII).groups
        except re.error as error:
            raise ValueError(f"is no regular expression: {error}") from None
        if groups != 1:
            raise ValueError("must have exactly one group in brackets, around the number")
        return pattern

    @model_validator(mode="after")
    def _can_measure(self) -> Self:
        if self.port and self.probe:
            raise ValueError("give a port or a probe, not both")
        if not self.scale:
            raise ValueError("a scale of 0 would make all heights the same")
        if self.min is not None and self.max is not None and self.min >= self.max:
            raise ValueError("min must be below max")
        return self
