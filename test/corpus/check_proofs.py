#!/usr/bin/env python3
"""Proves the changes of four passes on the loop-free real shaders, and no wrong change at all.

With $NIRTEXT_MESA set, the same is asked of that Mesa's passes."""

import os
import time

import harness
from check_checker import mutants

OURS = ["cse", "copy-prop", "peephole-select<limit=8>", "from-ssa"]
MESAS = ["nir_opt_cse", "nir_opt_copy_prop", "nir_opt_peephole_select<limit=8>",
         "nir_convert_from_ssa<phi_webs_only>"]
ALONE = "test/prove/shaders/prove-alone"


def prove_pass(check, flags, path):
    """None if the pass changes nothing; else whether that was proved, and how long it took."""
    # The corpus is free of copies, and scalarize makes many.
    text = check.run("opt-run", "-pass=scalarize", path).stdout if "copy" in flags[0] else ""
    start = time.monotonic()
    run = check.run("opt-run", *flags, "-check", "-prove", "-disable-output",
                    "-" if text else path, stdin=text)
    verdict = run.stdout.strip() or run.stderr.strip()
    if "(unchanged)" in verdict or run.returncode == 1:
        return None
    return run.returncode == 0, time.monotonic() - start, f"{path.name}: {verdict}"


def check_passes(check, files, whose, passes, *flags):
    results = []
    for name in passes:
        found = check.map(lambda path: prove_pass(check, [f"-pass={name}", *flags], path), files)
        found = [each for each in found if each]
        check.note(f"{name}: {sum(each[0] for each in found)} of {len(found)} changes proved")
        results += found
    check.note("\n".join(each[2] for each in results if not each[0]))
    check.note(f"the slowest took {max(each[1] for each in results):.2f} s")
    check.at_least(f"percent proved of {len(results)} changes by {whose} passes",
                   round(100 * sum(each[0] for each in results) / len(results), 1), 80)


def false_proofs(check, path):
    """For each mutant that the interpreter tells apart: its name if it is proved all the same."""
    return [name if check.run(ALONE, path, "-", stdin=text).returncode == 0 else None
            for name, text in mutants(path)
            if check.run("nir-check", "-solver=none", path, "-", stdin=text).returncode == 3]


def main():
    check = harness.Check(__doc__)
    files = [path for path in check.files("pairs/*.nir") if "loop {" not in path.read_text()]
    check_passes(check, check.sample(files, 16), "our", OURS)
    if os.environ.get("NIRTEXT_MESA"):
        check_passes(check, check.sample(files, 8), "Mesa's", MESAS, "-mesa")
    small = [path for path in files + check.files("exec/*/opt.nir") if path.stat().st_size < 12000]
    results = sum(check.map(lambda path: false_proofs(check, path), check.sample(small, 5)), [])
    check.none(f"of {len(results)} mutants that differ, proved", [name for name in results if name])
    check.finish()


main()
