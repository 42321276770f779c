"""What an endpoint asks of a software arm or sensor, whatever its protocol."""

from typing import Protocol

from beltsort.emulator.belt import Belt


class Device(Protocol):
    """A state machine with no I/O and no clock. Each method returns the bytes that it sends.

    `now` is in seconds from zero and never goes back. `advance` comes before every other call.
    """

    def due(self) -> float | None:
        """When `advance` next has something to do."""

    def advance(self, now: float) -> bytes:
        """Let time pass."""

    def receive(self, data: bytes, now: float) -> bytes:
        """Take bytes from the host, cut anywhere."""


class SoftwareArm(Device, Protocol):
    """A device that moves the samples on a belt."""

    belt: Belt

    @property
    def moving(self) -> bool:
        """Whether a move, other than homing, is under way."""

    def jam(self, now: float) -> bytes:
        """The mechanics are blocked."""

    def press_stop(self, now: float) -> bytes:
        """A person presses the arm's stop button and lets go."""

    def reboot(self, now: float) -> bytes:
        """The power fails and comes back."""
