"""Jobs, arms and events in SQLite or PostgreSQL."""

from beltsort.errors import SetupError
from beltsort.store.base import Claim, Store
from beltsort.store.failures import StoreUnavailable
from beltsort.store.queries import EventFilter, JobFilter, Reader
from beltsort.store.writing import Writer

__all__ = [
    "Claim",
    "EventFilter",
    "JobFilter",
    "Reader",
    "Store",
    "StoreUnavailable",
    "Writer",
    "open_store",
]


def open_store(url: str) -> Store:
    """Open the store and bring its schema up to date."""
    scheme = url.partition("://")[0]
    if scheme == "sqlite":
        from beltsort.store.sqlite import SqliteStore, file_of

        return SqliteStore(file_of(url))
    if scheme in ("postgresql", "postgres", "postgresql+psycopg"):
        try:
            from beltsort.store.postgres import PostgresStore
        except ImportError as error:
            raise SetupError(
                f"PostgreSQL needs beltsort installed with its `postgres` extra ({error})"
            ) from None
        return PostgresStore(url)
    raise SetupError("database must be sqlite:///PATH or postgresql://USER@HOST/NAME")
