"""The host's side of one connection, with no I/O: what to send, and which report to believe.

Only the latest command is ever waited for. The link keeps order, so its reply shows the effect of
everything sent before it, by this process or by one that was killed. A resent command keeps its
tag, so that a link slower than the resending still gets an answer through.
"""

from beltsort.drivers.serial.frames import (
    UNASKED,
    Mode,
    Report,
    UnknownReport,
    decode,
    encode,
    parse_report,
)

TAGS = 16**8
# A killed host may have left a whole REVERSE on the link but for its last LF, which our first LF
# would supply. This byte damages such a line instead, so that connecting never moves the arm.
SPOILER = b"#"


class Conversation:
    """Tags each command, and keeps the one reply that answers the latest."""

    def __init__(self, first_tag: int) -> None:
        # The reply to the latest command, once it has come.
        self.reply: Report | None = None
        # The arm has said since that reply that something changed.
        self.prompted = False
        # STOP has gone out, and the arm has not yet said `halted`.
        self.stopping = False
        # What was wrong with the last answer to the latest command, if it couldn't be read.
        self.misfit: str | None = None
        # Lines since the latest command that failed their check.
        self.damaged = 0
        self._count = first_tag
        self._tag = ""
        self._command = ""
        self._in_step = False

    def ask(self, command: str) -> bytes:
        """Return the bytes to send, or none while a STOP is open, whose reply serves for both."""
        if self.stopping:
            return b""
        self._count = (self._count + 1) % TAGS
        self._tag = f"{self._count:08x}"
        self._command = command
        self.reply = self.misfit = None
        self.damaged = 0
        return self._frame()

    def stop(self) -> bytes:
        self.stopping = False
        frame = self.ask("STOP")
        self.stopping = True
        return frame

    def again(self, *, may_move: bool = True) -> bytes:
        """Return the bytes to send when no reply came."""
        # A second RESET could release a halt that came after the first.
        withheld = ("RESET",) if may_move else ("RESET", "HOME", "REVERSE", "POINT")
        return self.ask("STATUS") if self._command.startswith(withheld) else self._frame()

    def receive(self, line: bytes) -> None:
        payload = decode(line)
        if payload is None:
            self.damaged += 1
            return
        tag = payload.partition(" ")[0]
        if tag == UNASKED:
            self.prompted = True
        elif tag == self._tag and self.reply is None:
            try:
                self._accept(parse_report(payload))
            except UnknownReport as error:
                self.misfit = str(error)

    def _accept(self, report: Report) -> None:
        self._in_step = True
        if self.stopping and report.mode is not Mode.HALTED:
            self.misfit = f"the arm answers STOP with the mode {report.mode}"
            return
        self.reply = report
        self.stopping = self.prompted = False

    def _frame(self) -> bytes:
        return (b"" if self._in_step else SPOILER) + encode(f"{self._tag} {self._command}")
