"""`beltsort emulate`: a software arm on a pseudo-terminal or a TCP port."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer


class Protocol(StrEnum):
    SERIAL = "serial"
    GRBL = "grbl"
    GRBLHAL = "grblhal"


class Loading(StrEnum):
    AS_LISTED = "as_listed"
    SHUFFLED = "shuffled"
    ANOTHER_TRAY = "another_tray"


def _seeing(what: str, *names: str, **details: Any) -> Any:
    return typer.Option(*names, help=what, rich_help_panel="An arm that sees", **details)


def _chance(what: str) -> Any:
    return typer.Option(
        min=0, max=1, metavar="P", help=f"Chance that {what}.", rich_help_panel="Faults"
    )


def _gantry(what: str) -> Any:
    return typer.Option(
        metavar="WORDS",
        help=f"{what}; read from the template if not given.",
        rich_help_panel="A Grbl gantry",
    )


def emulate(
    protocol: Annotated[
        Protocol | None, typer.Option(help="What the arm speaks; serial if not given.")
    ] = None,
    config: Annotated[Path | None, typer.Option(help="The configuration file, for --arm.")] = None,
    arm: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Emulate this arm, with its measures and its timing."),
    ] = None,
    link: Annotated[
        Path | None, typer.Option(help="A symlink to the pty, to keep its name across restarts.")
    ] = None,
    tcp: Annotated[
        int | None,
        typer.Option(min=0, max=65535, metavar="PORT", help="Listen on 127.0.0.1; 0 for any port."),
    ] = None,
    state: Annotated[
        Path | None, typer.Option(help="A file that keeps the belt and the record across restarts.")
    ] = None,
    slots: Annotated[
        int | None, typer.Option(min=2, max=1_000_000, help="The belt's length; 24 if not given.")
    ] = None,
    reach: Annotated[
        int | None, typer.Option(min=2, help="The most samples in one move; all if not given.")
    ] = None,
    move_seconds: Annotated[
        float | None,
        typer.Option(min=0, help="How long every move takes; else the arm's timing, or 0.2."),
    ] = None,
    grip: Annotated[str | None, _gantry("The words that close the gripper, such as M9")] = None,
    lower: Annotated[
        str | None, _gantry("The words that lower it, such as M3 or Z-40, or self or none")
    ] = None,
    scanner: Annotated[bool, _seeing("Fit a barcode reader.", "--scanner")] = False,
    gauge: Annotated[bool, _seeing("Fit a height gauge.", "--gauge")] = False,
    samples: Annotated[
        str | None,
        _seeing("The batch to load; else a made-up tray fills the belt.", metavar="FILE"),
    ] = None,
    load: Annotated[Loading, _seeing("How it is loaded at first.")] = Loading.AS_LISTED,
    smudge: Annotated[
        list[int] | None, _seeing("This sample's label can't be read.", min=1, metavar="ORIGIN")
    ] = None,
    drop_at_move: Annotated[int | None, _seeing("This move loses a sample.", min=1)] = None,
    swap_at_move: Annotated[int | None, _seeing("This move swaps two samples.", min=1)] = None,
    seed: Annotated[
        int, typer.Option(help="Picks faults and orders.", rich_help_panel="Faults")
    ] = 0,
    lose: Annotated[float, _chance("a frame is lost")] = 0,
    damage: Annotated[float, _chance("a frame is damaged")] = 0,
    repeat: Annotated[float, _chance("a frame comes twice")] = 0,
    delay: Annotated[float, _chance("a frame stalls the link for up to a second")] = 0,
    hang_up: Annotated[float, _chance("the link drops at a frame")] = 0,
    reboot: Annotated[float, _chance("the arm reboots in a move")] = 0,
    jam: Annotated[float, _chance("the arm jams in a move")] = 0,
    press_stop: Annotated[float, _chance("the stop button is pressed in a move")] = 0,
) -> None:
    """Run a software arm, and print the configuration that connects to it."""
    import asyncio
    import math
    import sys
    import tempfile

    from beltsort.cli.batches import read_file
    from beltsort.drivers.registry import load_table
    from beltsort.emulator.building import ArmFlags, build_arm, build_sensors, own_port
    from beltsort.emulator.console import Console
    from beltsort.emulator.endpoint import Endpoint, PtyEndpoint, TcpEndpoint
    from beltsort.emulator.faults import Faults, FaultyArm
    from beltsort.emulator.interface import Device
    from beltsort.emulator.loading import Loader
    from beltsort.errors import SetupError
    from beltsort.formats.upload import Upload, read_upload

    if config is not None and arm is None:
        raise SetupError("name the arm to emulate with --arm")
    if link is not None and tcp is not None:
        raise SetupError("give --link for a pty or --tcp for a TCP port, not both")
    if move_seconds is not None and not move_seconds <= 86_400:
        raise SetupError("--move-seconds must be a finite number, up to 86,400")
    for chances in ([lose, damage, repeat, delay, hang_up], [reboot, jam, press_stop]):
        if not math.fsum(chances) <= 1:
            raise SetupError("the chances for a frame, and those for a move, may add up to 1")
    faults = Faults(
        seed=seed, lose=lose, damage=damage, repeat=repeat, delay=delay, hang_up=hang_up,
        reboot=reboot, jam=jam, press_stop=press_stop,
    )  # fmt: skip
    flags = ArmFlags(protocol, slots, reach, move_seconds, grip, lower, state, scanner, gauge)
    inner, table = build_arm(arm or "bench", load_table(config, arm) if arm else None, flags)
    batch = read_upload(Upload(read_file(samples))).batch if samples else None
    loader = Loader(inner.belt, batch, seed, smudge or ())
    # A belt that the state file kept stays as it lay.
    if not inner.belt.restored:
        loader.load(load)
    inner.belt.drop_at_move, inner.belt.swap_at_move = drop_at_move, swap_at_move
    faulty = FaultyArm(inner, faults)
    if link is None and tcp is None:
        link, tcp = own_port(table["port"])

    # Even with no --link a pty gets a symlink, since a hang-up changes its own name.
    with tempfile.TemporaryDirectory(prefix="beltsort-") as folder:

        def serve(device: Device, name: str, link: Path | None, tcp: int | None) -> Endpoint:
            if tcp is not None or (sys.platform == "win32" and link is None):
                return TcpEndpoint(device, tcp or 0)
            return PtyEndpoint(device, link or Path(folder, name))

        endpoint = serve(faulty, "arm", link, tcp)
        sensors = {}
        for kind, sensor in build_sensors(arm or "bench", table, inner).items():
            own_link, own_tcp = own_port(table[kind]["port"])
            # With no port of its own, a sensor is reached as the arm is.
            if own_link is None and own_tcp is None and tcp is not None:
                own_tcp = 0
            sensors[kind] = serve(sensor, kind, own_link, own_tcp)
        faulty.hang_up = lambda: asyncio.get_running_loop().call_soon(endpoint.hang_up)
        asyncio.run(Console(endpoint, faulty, inner, loader, sensors).run(arm or "bench", table))
