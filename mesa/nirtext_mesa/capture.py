"""Reads a driver's nir_shader_compiler_options out of a running program, with gdb.

Every driver calls nir_opt_algebraic, and the shader that it passes points at the options. That
needs the driver's symbols but no debug information, since the adapter knows the struct.
"""

import platform
import tempfile
from pathlib import Path

from . import Failure
from .tree import run

FIRST_ARGUMENT = {"x86_64": "$rdi", "aarch64": "$x0"}


def capture_options(folder: str, program: list[str]) -> str:
    register = FIRST_ARGUMENT.get(platform.machine())
    if not register:
        raise Failure(f"options can be captured only on {' and '.join(FIRST_ARGUMENT)}")
    adapter, here = f"{folder}/adapter", Path.cwd()
    offset, size = run([adapter, "locate-options"], here, "run the adapter").split()
    with tempfile.TemporaryDirectory() as scratch:
        dump = Path(scratch, "options")
        script = [
            "set breakpoint pending on",
            "set environment MESA_SHADER_CACHE_DISABLE true",
            "break nir_opt_algebraic",
            "run",
            f"set $options = *(char **)({register} + {offset})",
            f"dump binary memory {dump} $options $options + {size}",
            "echo",
        ]
        commands = [word for line in script for word in ("-ex", line)]
        run(["gdb", "-batch", "-nx", *commands, "--args", *program], here, "run the program")
        if not dump.exists():
            raise Failure(
                f"{program[0]} ended without calling nir_opt_algebraic; it must compile a shader "
                "with a driver that was built from this Mesa and is not stripped"
            )
        return run([adapter, "print-options", str(dump)], here, "run the adapter")
