"""Record what the installed beltsort makes public, for later releases to be held to.

A release keeps its own record with `python -m tests.compatibility.snapshot`, and never rewrites it.
"""

import dataclasses
import importlib
import inspect
import json
import re
import tempfile
from enum import Enum, EnumType
from importlib.metadata import entry_points
from pathlib import Path
from typing import Literal, Unpack, get_args, get_origin, get_type_hints

import typer
from prometheus_client.parser import text_string_to_metric_families

from beltsort import __version__
from beltsort.api.app import create_routes
from beltsort.cli.commands import app
from beltsort.config import Settings
from tests.support.server import Server

RELEASED = Path(__file__).parent / "released"
MODULES = (
    "beltsort.client",
    "beltsort.schemas",
    "beltsort.planning",
    "beltsort.drivers",
    "beltsort.drivers.port",
    "beltsort.drivers.conformance",
)
PROTOCOLS = {"__enter__", "__exit__", "__iter__", "__len__", "__getitem__"}


def openapi():
    return create_routes().openapi()


def python():
    names = {}
    for module in map(importlib.import_module, MODULES):
        exported = getattr(module, "__all__", None) or [
            name
            for name, value in vars(module).items()
            if not name.startswith("_")
            and (value.__module__ == module.__name__ if callable(value) else name.isupper())
        ]
        for name in exported:
            names |= describe(f"{module.__name__}.{name}", getattr(module, name))
    return names


def describe(name, thing):
    """An entry for a public object, and one for each member if it is a class."""
    if get_origin(thing) is Literal:
        return {name: {"values": list(get_args(thing))}}
    if not inspect.isclass(thing):
        return {name: _signature(thing) if inspect.isroutine(thing) else {}}
    if issubclass(thing, Enum):
        entry = {"values": [f"{member.name}={member.value}" for member in thing]}
    else:
        entry = _signature(thing) | {"abstract": sorted(getattr(thing, "__abstractmethods__", ()))}
    if issubclass(thing, Exception):
        entry["bases"] = [base.__name__ for base in thing.__mro__[1:-2]]
    entries = {name: entry}
    for member in sorted(_members(thing)):
        value = getattr(thing, member, None)
        known_call = inspect.isroutine(value) and member not in PROTOCOLS
        entries[f"{name}.{member}"] = _signature(value) if known_call else {}
    return entries


def _members(cls):
    names = set(getattr(cls, "model_fields", ()))
    if dataclasses.is_dataclass(cls):
        names |= {field.name for field in dataclasses.fields(cls)}
    for base in cls.__mro__:
        if base.__module__.partition(".")[0] == cls.__module__.partition(".")[0]:
            names |= set(vars(base))
            # A compiled class shows only what it declares, so its source is not consulted.
            init = vars(base).get("__init__")
            if inspect.isfunction(init) and inspect.getfile(init) == inspect.getfile(base):
                names |= set(re.findall(r"self\.(\w+)(?::[^=\n]+)? = ", inspect.getsource(init)))
    return {n for n in names if n in PROTOCOLS or not n.startswith(("_", "model_", "test_"))}


def _signature(call):
    try:
        signature = inspect.signature(call)
    except ValueError:  # A compiled class, or an exception with no `__init__` of its own.
        return {}
    inputs, positions = {}, []
    for name, parameter in signature.parameters.items():
        if get_origin(parameter.annotation) is Unpack:
            keys = get_args(parameter.annotation)[0]
            for key in get_type_hints(keys):
                inputs[key] = {"required": key in keys.__required_keys__, "default": None}
        elif parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            inputs["*" if parameter.kind is parameter.VAR_POSITIONAL else "**"] = {}
        else:
            required = parameter.default is parameter.empty
            inputs[name] = {
                "required": required,
                "default": None if required else _plain(parameter.default),
                "by_name": parameter.kind is not parameter.POSITIONAL_ONLY,
            }
            if parameter.kind is not parameter.KEYWORD_ONLY:
                positions.append(name)
    return {"inputs": inputs, "positions": positions, "async": inspect.iscoroutinefunction(call)}


def _plain(value):
    # A function's own text holds its address, which differs from run to run.
    return "a function" if inspect.isfunction(value) else json.loads(json.dumps(value, default=str))


def commands(command=None, name="beltsort"):
    command = command or typer.main.get_command(app)
    inputs, positions = {}, []
    for parameter in command.params:
        entry = {
            "required": parameter.required,
            "default": _plain(parameter.default),
            "switch": getattr(parameter, "is_flag", False),
            "variable": parameter.envvar,
            "choices": _choices(parameter.type_descriptor.annotation),
            "minimum": parameter.min,
            "maximum": parameter.max,
        }
        if parameter.param_type_name == "argument":
            positions.append(f"argument {len(positions) + 1}")
            inputs[positions[-1]] = entry
        else:
            inputs |= dict.fromkeys([*parameter.opts, *parameter.secondary_opts], entry)
    entries = {name: {"inputs": inputs, "positions": positions}}
    for word, child in getattr(command, "commands", {}).items():
        entries |= commands(child, f"{name} {word}")
    return entries


def _choices(kind):
    if get_origin(kind) is Literal:
        return list(get_args(kind))
    return [member.value for member in kind] if isinstance(kind, EnumType) else None


def settings():
    """A JSON schema for the configuration, and one for each built-in driver's table."""
    drivers = {
        f"driver {point.name}": point.load().Options
        for point in entry_points(group="beltsort.drivers")
        if point.module.startswith("beltsort.")
    }
    models = {"settings": Settings} | drivers
    return {name: model.model_json_schema() for name, model in models.items()}


def metrics():
    """Each series' labels, from a real service that has run a job."""
    with tempfile.TemporaryDirectory() as folder, Server(folder) as server:
        server.until(server.submit([2, 1]), "succeeded")
        text = server.http.get("/metrics").text
    return {
        sample.name: {"type": family.type, "labels": sorted(sample.labels)}
        for family in text_string_to_metric_families(text)
        for sample in family.samples
        if sample.name.startswith("beltsort_") and not sample.name.endswith("_created")
    }


if __name__ == "__main__":
    folder = RELEASED / __version__
    folder.mkdir(parents=True)
    for part in (openapi, python, commands, settings, metrics):
        (folder / f"{part.__name__}.json").write_text(json.dumps(part(), indent=1) + "\n")
