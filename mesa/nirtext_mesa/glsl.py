"""GLSL to SPIR-V, by glslang."""

import shutil
import tempfile
from pathlib import Path

from .tree import run


def compile_glsl(path: str) -> bytes:
    # Its newer name; Debian 12 has only the older.
    program = "glslang" if shutil.which("glslang") else "glslangValidator"
    source = Path(path)
    source.stat()
    with tempfile.TemporaryDirectory() as scratch:
        module = Path(scratch, "module.spv")
        # A small test need not give each variable a binding and a location.
        flags = ["--target-env", "vulkan1.2", "--auto-map-bindings", "--auto-map-locations"]
        name = f"./{source}" if path.startswith("-") else path
        run([program, *flags, "-o", str(module), name], Path.cwd(), f"compile {path}")
        return module.read_bytes()
