#!/usr/bin/env python3
"""mesa_step.py BUILD SHARED: the CPU time that -mesa costs, on the median shader of corpus/pairs.

$NIRTEXT_MESA names the Mesa. The peer is an `exec` step that only runs cat.
"""

import os
import sys
from pathlib import Path

import measure

COPIES = 40  # of the shader in one run, so that a step is not lost in the start of the command
ROUNDS = 3

build, shared = map(Path, sys.argv[1:3])
shaders = sorted(shared.glob("corpus/pairs/*.nir"), key=lambda path: path.stat().st_size)
shader = shaders[len(shaders) // 2]


def least(*command: object, runs: int = 1) -> float:
    return min(measure.cpu_seconds(command, runs) for _ in range(ROUNDS)) * 1000


def step(pipeline: str) -> float:
    command = [build / "opt-run", "-j1", "-mesa", *[shader] * COPIES]
    return (least(*command, f"-pass={pipeline}") - least(*command)) / COPIES


measure.run([build / "opt-run", "-mesa", shader])
peer = step("exec<cmd=cat>")
print(f"{shader.name}\n\n| What | CPU time | Ratio to `exec<cmd=cat>` |\n|---|--:|--:|")
for name, milliseconds in {
    "`exec<cmd=cat>`": peer,
    "A step of Mesa's that changes the shader": step("nir_validate_shader"),
    "Each further one in a row": step(",".join(["nir_validate_shader"] * 2))
    - step("nir_validate_shader"),
    "The check for freshness, once for each command": least(
        build / "nir-mesa", "build", os.environ["NIRTEXT_MESA"], runs=5),
    "All of `opt-run -mesa` with no pass": least(build / "opt-run", "-mesa", shader, runs=5),
}.items():
    print(f"| {name} | {milliseconds:.1f} ms | {milliseconds / peer:.1f} |")
