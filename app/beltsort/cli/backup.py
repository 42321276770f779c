"""`beltsort backup`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from beltsort.cli.settings import Config, Database


def backup(
    file: Annotated[Path, typer.Argument(help="The copy to write. It must not exist.")],
    config: Config = None,
    database: Database = None,
) -> None:
    """Copy a SQLite store consistently, while the service runs or not."""
    from beltsort.config import load_settings
    from beltsort.store.backup import back_up

    settings = load_settings(config, database=database)
    source, count = back_up(settings.database, file)
    print(f"Copied {count} job{'s' * (count != 1)} from {source} to {file}.", file=sys.stderr)
    if "database" not in settings.model_fields_set:
        print(
            "No database was named, so that is this user's default store. "
            "Check that the first line of the service's log names the same file.",
            file=sys.stderr,
        )
