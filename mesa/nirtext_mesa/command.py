"""The command line of nir-mesa. It is parsed by hand, because importing argparse would add a third
to the time of every command that takes -mesa."""

import os
import sys

from . import Failure
from .cache import fresh_adapter

USAGE = """\
usage: nir-mesa build MESA [FILE...]
       nir-mesa version MESA
       nir-mesa capture-options MESA PROGRAM [ARGUMENT...]

build            Bring Mesa's libnir and nirtext's adapter up to date, and print the adapter's
                 folder. Each FILE is a -mesa-extend file. Every command with -mesa does this.
version          Do the same, and print that Mesa's version.
capture-options  Run PROGRAM under gdb, and print the nir_shader_compiler_options of the first
                 shader that its driver optimises, as a file for -mesa-options.

MESA is a build folder of Mesa, or a source tree.

Example: nir-mesa capture-options ~/mesa/build vkcube >mine.opts"""


def answer(request: str, operands: list[str]) -> bytes | None:
    if request == "build" and operands:
        return os.fsencode(fresh_adapter(operands[0], operands[1:]))
    if request == "version" and len(operands) == 1:
        with open(f"{fresh_adapter(operands[0], [])}/catalog.tsv", "rb") as catalog:
            return catalog.readline().split()[1]
    if request == "glsl" and len(operands) == 1:
        from .glsl import compile_glsl

        return compile_glsl(operands[0])
    if request == "capture-options" and len(operands) > 1:
        from .capture import capture_options

        return capture_options(fresh_adapter(operands[0], []), operands[1:]).rstrip().encode()
    return None


def main(words: list[str], version: str) -> int:
    request = words[0] if words else ""
    if request in ("--help", "-help", "-h"):
        print(USAGE)
        return 0
    if request in ("--version", "-version"):
        print(f"nir-mesa (nirtext) {version}")
        return 0
    # The tools ask as --for-tool=REQUEST. They take the output as it is, and errors from it too.
    for_tool = request.startswith("--for-tool=")
    try:
        result = answer(request.removeprefix("--for-tool="), words[1:])
    except (Failure, OSError) as error:
        message = str(error)
        if isinstance(error, OSError) and error.filename:
            message = f"{error.filename}: {error.strerror}"
        if for_tool:
            sys.stdout.buffer.write(os.fsencode(message))
        else:
            print(f"nir-mesa: error: {message}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 1
    if result is None:
        print(USAGE, file=sys.stderr)
        return 1
    sys.stdout.buffer.write(result if for_tool else result + b"\n")
    return 0
