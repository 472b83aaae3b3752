#!/usr/bin/env python3
"""Runs the executable cases under their scripts, as they are and after leaving or entering SSA.

--full also counts machine instructions with callgrind."""

import pathlib
import re
from typing import List, Optional, Tuple

import harness

Case = Tuple[pathlib.Path, pathlib.Path]

PIPELINES = [
    "from-ssa",
    "from-ssa<no-phi-webs-only>",
    "from-ssa<consider-divergence>",
    "from-ssa<no-phi-webs-only;consider-divergence>",
    "regs-to-ssa",
    "from-ssa,regs-to-ssa",
]


def cases(check: harness.Check) -> List[Case]:
    stages = [path for path in check.files("exec/*/*.nir")
              if check.full or not path.parent.name.startswith("bench-")]
    return ([(path, path.with_name("run.test")) for path in stages]
            + [(path, path.with_suffix(".test")) for path in check.files("piglit/*/*.nir")])


def failure(check: harness.Check, case: Case, pipeline: str) -> Optional[str]:
    shader, script = case
    made = check.run("opt-run", f"-pass={pipeline}", shader) if pipeline else None
    done = check.run("nir-run", "-" if made else shader, script, stdin=made.stdout if made else "")
    if done.returncode == 0 and "probes passed" in done.stdout:
        return None
    return f"{shader}: {(made.stderr if made else '') + done.stderr:.200}"


def check_speed(check: harness.Check) -> None:
    for shader in check.files("exec/bench-*/opt.nir"):
        run = check.run("/usr/bin/env", "valgrind", "--tool=callgrind",
                        "--callgrind-out-file=/dev/null", check.build / "nir-run", "-stats",
                        shader, shader.with_name("run.test"), timeout=900)
        ours = int(re.findall(r"Collected : (\d+)", run.stderr)[-1])
        theirs = int(re.findall(r"(\d+) instructions", run.stdout)[-1])
        check.at_most(f"machine instructions for each of the {theirs} of {shader.parent.name}",
                      round(ours / theirs, 2), 5)


def main() -> None:
    check = harness.Check(__doc__)
    everything = cases(check)
    for pipeline in ["", *PIPELINES]:
        chosen = check.sample(everything, 60) if pipeline else everything
        failed = check.map(lambda case: failure(check, case, pipeline), chosen)
        when = f"after {pipeline}" if pipeline else "as is"
        check.none(f"of {len(chosen)} stages, failing {when}", [text for text in failed if text])
    if check.full:
        check_speed(check)
    check.finish()


if __name__ == "__main__":
    main()
