"""A scanner or a gauge in software, as a state machine with no I/O."""

from collections import deque
from collections.abc import Callable
from decimal import Decimal

from beltsort.drivers.abilities import Seen
from beltsort.drivers.sensors.options import GaugeOptions, ScannerOptions
from beltsort.errors import SetupError

# How the gauges that we know write a number.
_FORMS = ("{:+.3f}", "M0,{:+.3f}", "01A{:+09.3f}", "{:.3f}")


class EmulatedSensor:
    """The device that `options` describe. `view` says what is under it at the moment.

    A reply takes `read_seconds`, and never overtakes an earlier one.
    """

    def __init__(
        self,
        options: ScannerOptions | GaugeOptions,
        view: Callable[[], Seen],
        read_seconds: float = 0.1,
    ) -> None:
        self.options = options
        self.view = view
        self.read_seconds = read_seconds
        self.triggers = 0
        self._form = _form_for(options) if isinstance(options, GaugeOptions) else ""
        self._received = b""
        self._replies: deque[tuple[float, bytes]] = deque()

    def due(self) -> float | None:
        return self._replies[0][0] if self._replies else None

    def advance(self, now: float) -> bytes:
        sent = b""
        while self._replies and self._replies[0][0] <= now:
            sent += self._replies.popleft()[1]
        return sent

    def receive(self, data: bytes, now: float) -> bytes:
        trigger = self.options.trigger.encode("latin-1")
        *asked, rest = (self._received + data).split(trigger)
        self._received = rest[-len(trigger) :]
        for _ in asked:
            self.triggers += 1
            if reply := self._reply():
                line = reply.encode() + self.options.end.encode("latin-1")
                self._replies.append((now + self.read_seconds, line))
        return self.options.remove.encode("latin-1") * len(asked)

    def _reply(self) -> str | None:
        options, seen = self.options, self.view()
        if isinstance(options, ScannerOptions):
            return seen.id or next(iter(options.no_read), None)
        if seen.height is None:
            return self._form.format(Decimal("99.999"))
        return self._form.format((seen.height - options.offset) / options.scale)


def _form_for(gauge: GaugeOptions) -> str:
    unbounded = gauge.model_copy(update={"min": None, "max": None})
    for form in _FORMS:
        if unbounded.value(form.format(1.5)) is not None:
            return form
    raise SetupError(f"the emulator knows no gauge whose replies fit the pattern {gauge.pattern}")
