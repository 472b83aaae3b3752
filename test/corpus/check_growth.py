#!/usr/bin/env python3
"""Holds every pass to near-linear growth on the shapes of corpus/pairs/scale.

Ten times the input may cost 15 times the machine instructions, counted by callgrind inside the
pass, and 12 times the peak memory. With --full the 100x sizes are made too, which takes
glslangValidator and mesa-peer.
"""

import lzma
import math
import pathlib
import re
import sys
from typing import Dict, List, Tuple

import harness
from check_passes import pass_names

VARIANTS = ["licm<speculate=safe>", "peephole-select<limit=all>", "from-ssa<consider-divergence>"]
MOST = {"machine instructions": 15, "memory": 12}


class Failed(Exception):
    pass


def must_run(check: harness.Check, program: object, *args: object) -> Tuple[str, str]:
    """A quadratic pass must not take all of the machine's memory."""
    run = check.run("/usr/bin/env", "prlimit", f"--as={4 << 30}", program, *args, timeout=900)
    if run.returncode:
        raise Failed(f"{program} failed: {run.stderr[-500:]}")
    return run.stdout, run.stderr


def text_of(check: harness.Check, shape: str, scale: int) -> str:
    stem = f"{shape}-{scale}x"
    if scale == 1:
        return (check.corpus / f"pairs/scale/{stem}.nir").read_text("utf-8")
    if scale == 10:
        return lzma.decompress((check.corpus / f"pairs/scale/{stem}.nir.xz").read_bytes()).decode()
    peer, glsl = check.shared / "tools/mesa-peer", check.scratch / f"{stem}.comp"
    glsl.write_text(must_run(check, sys.executable, peer / "gen_scale.py", shape, scale)[0])
    must_run(check, "glslangValidator", "-V", glsl, "-o", f"{glsl}.spv")
    return must_run(check, peer / "mesa-peer", "-from-spirv", f"{glsl}.spv", "-stage=comp",
                    "-form=scalar", f"-o={glsl}.blob", "-print")[0]


def write_sizes(check: harness.Check, shape: str) -> List[pathlib.Path]:
    """Without indentation, which makes the text of a nest grow faster than the shader."""
    paths = []
    for scale in (1, 10, 100) if check.full else (1, 10):
        paths.append(check.scratch / f"{shape}-{scale}x.nir")
        paths[-1].write_text(re.sub(r" {2,}", " ", text_of(check, shape, scale)))
    return paths


def measure(check: harness.Check, pipeline: str, path: pathlib.Path) -> Dict[str, int]:
    command = [check.build / "opt-run", "-j1", "-disable-verify", "-disable-output",
               f"-pass={pipeline}", path]
    profile = must_run(check, "valgrind", "--tool=callgrind", "--toggle-collect=nt_run_pass",
                       "--callgrind-out-file=/dev/null", *command)[1]
    return {"machine instructions": int(re.findall(r"Collected : (\d+)", profile)[-1]),
            "memory": int(must_run(check, "time", "-f%M", *command)[1].split()[-1])}


def growth(check: harness.Check, pipeline: str, sizes: List[pathlib.Path]) -> Dict[str, float]:
    """For each cost, the steepest of the steps from one size to the next."""
    try:
        costs = [measure(check, pipeline, path) for path in sizes]
    except Failed as failure:
        check.note(f"{pipeline}: {failure}")
        return dict.fromkeys(MOST, math.inf)
    return {cost: max(large[cost] / small[cost] for small, large in zip(costs, costs[1:]))
            for cost in MOST}


def main() -> None:
    check = harness.Check(__doc__)
    shapes = [path.name.removesuffix("-1x.nir") for path in check.files("pairs/scale/*-1x.nir")]
    sizes = {shape: write_sizes(check, shape) for shape in shapes}
    cases = check.sample([(pipeline, shape) for pipeline in pass_names(check) + VARIANTS
                          for shape in shapes], 13)
    results = check.map(lambda case: growth(check, case[0], sizes[case[1]]), cases)
    for cost, most in MOST.items():
        ratios = sorted(zip((result[cost] for result in results), cases), reverse=True)
        lines = [f"{ratio:.1f}x: {pipeline} on {shape}" for ratio, (pipeline, shape) in ratios]
        check.note(f"steepest in {cost}, of {len(cases)}: {lines[0]}")
        check.none(f"growing by more than {most}x in {cost}",
                   [line for line, (ratio, _) in zip(lines, ratios) if ratio > most])
    check.finish()


if __name__ == "__main__":
    main()
