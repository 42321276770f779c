import ctypes
import subprocess
from pathlib import Path

import pytest

from tests.emulator.protocol_suite import Host
from tests.firmware.boards import REACH, SLOTS, BenchBoard, UnoBoard
from tests.support.tools import lacking, require

FIRMWARE = Path(__file__).parents[2] / "firmware"
BENCH = Path(__file__).parent / "bench"


def build(*command):
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr


def build_bench(path, *arguments):
    strict = ["-std=c99", "-Wall", "-Wextra", "-Werror"]
    shared = ["-O2", "-shared", "-fPIC", "-o", path]
    build(require("cc", "gcc", "clang"), *strict, *shared, BENCH / "bench.c", *arguments)
    return ctypes.CDLL(str(path))


@pytest.fixture(scope="session")
def core_library(tmp_path_factory):
    path = tmp_path_factory.mktemp("core") / "core.so"
    core = FIRMWARE / "core"
    return build_bench(path, "-pedantic", f"-I{core}", BENCH / "core_board.c", *core.glob("*.c"))


@pytest.fixture(scope="session")
def uno_firmware(tmp_path_factory):
    require("avr-gcc")
    folder = tmp_path_factory.mktemp("uno")
    build(require("make"), "-C", FIRMWARE, f"BUILD={folder}", f"SLOTS={SLOTS}", f"REACH={REACH}")
    return folder / "uno.elf"


@pytest.fixture(scope="session")
def uno_library(tmp_path_factory):
    probe = [require("cc", "gcc", "clang"), "-E", "-include", "simavr/sim_elf.h", "-"]
    if subprocess.run(probe, input=b"", capture_output=True, check=False).returncode:
        lacking("libsimavr-dev")
    path = tmp_path_factory.mktemp("simavr") / "uno.so"
    sources = [BENCH / "uno_board.c", BENCH / "reference_arm.c"]
    return build_bench(path, "-std=gnu99", "-Wno-unused-parameter", *sources, "-lsimavr", "-lelf")


@pytest.fixture
def core(core_library):
    board = BenchBoard(core_library)
    yield board
    assert board.harmed is None


@pytest.fixture
def uno(uno_library, uno_firmware):
    board = UnoBoard(uno_library, bytes(uno_firmware))
    yield board
    assert board.harmed is None
    assert board.spare_ram() >= 128, "the stack comes too close to the data"


# The Uno runs the same core, only under simavr, which takes far longer.
@pytest.fixture(params=["core", pytest.param("uno", marks=pytest.mark.slow)])
def board(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def host(board):
    return Host(board)
