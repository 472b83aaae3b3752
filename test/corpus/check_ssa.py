#!/usr/bin/env python3
"""Takes the corpus out of SSA and back, and compares copies and divergence marks with Mesa's."""

import pathlib
import re
from typing import List

import harness
from check_opt import Pairs
from check_passes import Files, judge, transform

MODES = ["from-ssa", "from-ssa<consider-divergence>", "from-ssa<no-phi-webs-only>",
         "from-ssa<no-phi-webs-only;consider-divergence>"]
MOST_COPIES = 405
MARK = re.compile(r"^\s*(con|div) +\d\w* +%\w+ = ", flags=re.M)


def check_modes(check: harness.Check, files: Files) -> None:
    """Registers that regs-to-ssa leaves of the input, arrays for one, are not from-ssa's."""
    own = [text.count("@decl_reg") for text in transform(check, files, "-pass=regs-to-ssa")]
    for mode in MODES:
        check.none(f"{mode} leaves a phi, of {len(files)}", [
            path for path, text in zip(files, transform(check, files, f"-pass={mode}"))
            if " = phi" in text])
        back = transform(check, files, f"-pass={mode},regs-to-ssa")
        check.none(f"{mode},regs-to-ssa leaves a register", [
            path for path, text, count in zip(files, back, own) if text.count("@decl_reg") > count])


def check_copies(check: harness.Check) -> None:
    pairs = Pairs(check)
    for run, mode in ("ssa_webs", MODES[0]), ("ssa_webs_div", MODES[1]):
        for field in ("store_reg", "mov", "reg_copy"):
            check.at_most(f"{mode}: {field} beyond Mesa's",
                          sum(pairs.compare(mode, run, field).values()), 0)
    check.at_most("register copies", sum(c["reg_copy"] for c in pairs.after(MODES[0])), MOST_COPIES)


def mesa_marks(check: harness.Check, path: pathlib.Path) -> List[str]:
    run = check.run(str(check.shared / "tools/mesa-peer/mesa-peer"), "-pass=divergence", "-print",
                    path.with_suffix(".blob"), timeout=900)
    if run.returncode:
        raise SystemExit(f"mesa-peer failed: {run.stderr}")
    return MARK.findall(run.stdout)


def check_marks(check: harness.Check) -> None:
    files = check.files("pairs/*.nir")
    ours = [MARK.findall(text) for text in transform(check, files, "-pass=divergence")]
    theirs = check.map(lambda path: mesa_marks(check, path), files)
    check.none("shaders with another number of marks than Mesa's",
               [path for path, a, b in zip(files, ours, theirs) if len(a) != len(b)])
    same = [x == y for a, b in zip(ours, theirs) for x, y in zip(a, b)]
    check.note(f"{sum(same)} of {len(same)} marks are Mesa's")
    check.at_least("share of marks that are Mesa's", sum(same) / len(same), 0.99)


def check_marks_hold(check: harness.Check, files: Files) -> None:
    """Lanes are run side by side, and no value that is marked convergent may differ among them."""
    for pipeline in "divergence", MODES[1]:
        verdicts, faults = judge(check, files, "-check-divergence", f"-pass={pipeline}")
        check.note(f"{pipeline}: {dict(verdicts)}")
        check.none(f"{pipeline}: marks that a run refutes, in {len(files)} shaders", faults)


def main() -> None:
    check = harness.Check(__doc__)
    files = check.files("dumps/mesa-*/*.nir", "pairs/*.nir", "exec/*/*.nir", "piglit/*/*.nir")
    check_modes(check, [path for path in check.sample(files, 150)
                        if not re.search(r"^\s*goto ", path.read_text("utf-8"), flags=re.M)])
    check_copies(check)
    check_marks_hold(check, check.sample(check.files("pairs/*.nir", "exec/*/*.nir"), 20))
    if check.full:  # The first call of mesa-peer installs Mesa.
        check_marks(check)
    check.finish()


if __name__ == "__main__":
    main()
