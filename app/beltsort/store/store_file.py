"""Notice that a SQLite store's file was deleted or replaced under the service.

SQLite would go on writing to the file that it has open, and all of that would be lost at the next
start.
"""

import os
import threading
from pathlib import Path

from beltsort.store.failures import StoreUnavailable

# In SQLite's header: the journal mode, and `user_version`, which the store sets at each opening.
_MARKS = (slice(18, 20), slice(60, 64))


class StoreFile:
    """The file as it was when the store had just opened it."""

    def __init__(self, path: Path, user_version: int) -> None:
        self._paths = (path, path.with_name(f"{path.name}-wal"))
        self._identities = [os.stat(each) for each in self._paths]
        # It stays open, because closing any handle on the file would drop SQLite's locks on it.
        self._file = path.open("rb", buffering=0)
        self._reading = threading.Lock()
        mode, version = self._marks()
        # The new version reaches the file with a checkpoint, which a reader may have held up.
        self._own_marks = ([mode, version], [mode, user_version.to_bytes(4)])

    def require_unchanged(self) -> None:
        try:
            same = all(map(os.path.samestat, map(os.stat, self._paths), self._identities))
            if same and self._marks() in self._own_marks:
                return
        except FileNotFoundError:
            pass
        except OSError as error:
            raise StoreUnavailable(f"its file can't be read: {error.strerror}") from None
        raise StoreUnavailable(
            "its file was deleted or replaced while the service ran. Stop the service, "
            "put the right store in place with no other store's -wal file, and start it again"
        )

    def close(self) -> None:
        self._file.close()

    def _marks(self) -> list[bytes]:
        with self._reading:
            self._file.seek(0)
            header = self._file.read(64)
        return [header[mark] for mark in _MARKS]
