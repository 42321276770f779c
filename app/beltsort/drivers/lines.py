"""Cut a stream of bytes into lines, in bounded memory."""


class LineSplitter:
    """Collects bytes into lines without their ends, and drops empty and overlong lines."""

    def __init__(self, longest: int, end: bytes = b"\n") -> None:
        self._end = end
        self._longest = longest
        self._partial = b""

    def feed(self, data: bytes) -> list[bytes]:
        *ended, partial = (self._partial + data).split(self._end)
        # Enough is kept of an endless line to know, at its end, that it was too long.
        self._partial = partial[-(self._longest + 2 + len(self._end)) :]
        lines = (line.removesuffix(b"\r") for line in ended)
        return [line for line in lines if 0 < len(line) <= self._longest]

    def clear(self) -> None:
        self._partial = b""
