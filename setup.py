"""Compiles each module that has a .pxd beside it. Everything else is in pyproject.toml.

Where there is no C compiler the same modules run interpreted. BELTSORT_BUILD=compiled makes that
an error instead.
"""

import os
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

SOURCE_ROOT = Path("app")
REQUIRED = os.environ.get("BELTSORT_BUILD") == "compiled"
CORES = min(os.cpu_count() or 1, 8)
# Cython's support code is most of each module. Compiled once, as this module, it serves them all.
SHARED_MODULE = "beltsort.planning._cython_shared"

DIRECTIVES = {
    "language_level": 3,
    # The .pxd files give the C types. The annotations are for people and mypy.
    "annotation_typing": False,
    # These modules check their input at the door, and never index or divide with a negative.
    "boundscheck": False,
    "wraparound": False,
    "initializedcheck": False,
    "cdivision": True,
    "auto_pickle": False,
}


def extension(name: str, source: Path, optimization: str) -> Extension:
    # Debug symbols would double the build time and make up most of the wheel.
    flags = [] if os.name == "nt" else [optimization, "-g0"]
    return Extension(name, [source.as_posix()], extra_compile_args=flags)


def extensions() -> list[Extension]:
    declarations = sorted(SOURCE_ROOT.rglob("*.pxd"))
    if not declarations:
        raise SystemExit("The .pxd files are missing: this copy of the source is incomplete.")
    # No inner loop runs the shared code, and -O3 would take three times as long over it.
    wanted = [extension(SHARED_MODULE, Path("_cython_shared.c"), "-O1")]
    for path in declarations:
        name = ".".join(path.relative_to(SOURCE_ROOT).with_suffix("").parts)
        wanted.append(extension(name, path.with_suffix(".py"), "-O3"))
    modules = cythonize(
        wanted,
        nthreads=CORES,
        shared_utility_qualified_name=SHARED_MODULE,
        include_path=[str(SOURCE_ROOT)],
        build_dir="build/cython",
        compiler_directives=DIRECTIVES,
    )
    for module in modules:
        # Set afterwards, because `cythonize` drops it.
        module.optional = not REQUIRED
    return modules


# Cython's worker processes import this file on some platforms.
if __name__ == "__main__":
    setup(ext_modules=extensions(), options={"build_ext": {"parallel": CORES}})
