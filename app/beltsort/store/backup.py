"""Copy a SQLite store while it is in use."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

from sqlalchemy import exc, func, select, update

from beltsort.errors import SetupError
from beltsort.jobs.model import HOLDING
from beltsort.store import schema
from beltsort.store import tables as t
from beltsort.store.failures import cause_of
from beltsort.store.sqlite import engine_for, file_of, transaction


def back_up(url: str, target: Path) -> tuple[Path, int]:
    """Return the file that was copied and its number of jobs. `target` is whole or absent."""
    if not url.startswith("sqlite:"):
        raise SetupError("backup copies SQLite stores only; use pg_dump for PostgreSQL")
    source = file_of(url)
    if not source.is_file():
        raise SetupError(
            f"there is no store at {source}; pass the service's --config or --database"
        )
    if target.exists():
        raise SetupError(f"{target} already exists; choose another name")
    partial = target.with_name(f"{target.name}.{os.getpid()}.partial")
    try:
        partial.touch(0o600)
        with closing(sqlite3.connect(source)) as live, closing(sqlite3.connect(partial)) as copy:
            # In one step, so that it is one snapshot and the service's commits can't restart it.
            live.backup(copy)
            copy.execute("PRAGMA journal_mode=DELETE")
        count = _mark_as_copy(partial, str(source))
        partial.replace(target)
    except (OSError, sqlite3.Error, exc.DBAPIError) as error:
        raise SetupError(f"can't copy {source} to {target}: {cause_of(error)}") from None
    finally:
        partial.unlink(missing_ok=True)
    return source, count


def _mark_as_copy(file: Path, name: str) -> int:
    """The arms go on after the copy is made, so the jobs on their belts are soon outdated."""
    engine = engine_for(file)
    try:
        with engine.connect() as connection, transaction(connection, "BEGIN IMMEDIATE"):
            revision = schema.known_revision(connection, name)
            if revision is None:
                raise SetupError(f"{name} is not a beltsort store")
            # The store of a running 1.0 service has no table for the mark.
            on_belt = update(t.jobs).where(t.jobs.c.state.in_(HOLDING))
            mark = on_belt if revision == "0001" else update(t.restore_mark)
            connection.execute(mark, {"restored": True})
            return connection.scalar(select(func.count()).select_from(t.jobs)) or 0
    finally:
        engine.dispose()
