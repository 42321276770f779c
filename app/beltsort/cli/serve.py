"""`beltsort serve`."""

from typing import Annotated

import typer

from beltsort.cli.settings import Config, Database


def serve(
    config: Config = None,
    host: Annotated[str | None, typer.Option(help="The address to bind: 127.0.0.1.")] = None,
    port: Annotated[int | None, typer.Option(help="The port to bind: 8000.")] = None,
    database: Database = None,
) -> None:
    """Run the service. With no configuration it has one simulated arm."""
    from beltsort import main
    from beltsort.config import load_settings

    main.serve(lambda: load_settings(config, host=host, port=port, database=database))
