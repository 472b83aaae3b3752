#!/usr/bin/env python3
"""Runs every pass over the corpus: each must give valid IR that does what its input did.

The passes are those that opt-run lists, so a new one is checked without an edit here. Without
--full each pipeline takes another few files, and together they still cover much of the corpus.
"""

import collections
import pathlib
import re
from typing import Counter, List, Sequence, Tuple

import harness

Files = Sequence[pathlib.Path]

TO_REGISTERS = ("inline,lower-continue,vars-to-ssa,opt-loop,loop-unroll,vars-to-ssa,opt-loop,"
                "licm<speculate=safe>,scalarize,opt-loop,algebraic<late>,dce,from-ssa")
# Options that change what a pass does, and passes that have work only after another.
VARIANTS = [
    "algebraic<late>",
    "defs-to-regs,regs-to-ssa",
    "from-ssa<consider-divergence>",
    "from-ssa<no-phi-webs-only>,regs-to-ssa",
    "lcssa<skip-invariants;skip-bool-invariants>",
    "licm<speculate=safe>",
    "opt-preamble<model=adreno;size=16;exact-knapsack;drawid-uniform;workgroup-size>",
    "opt-preamble<model=apple;subgroup-size-uniform>",
    "peephole-select<limit=1000;expensive-alu-ok;discard-ok>",
    "phis-to-regs<writes-in-preds>",
    "remove-phis<ignore-undef>",
    TO_REGISTERS,
]
LIMITS = (1, 2, 3, 5, 8, 13, 21, 55, 144, 377)
BATCH = 100  # files for one process


def pass_names(check: harness.Check) -> List[str]:
    """Those that transform a shader by themselves."""
    names = re.findall(r"^\S+", check.run("opt-run", "-print-passes").stdout, flags=re.M)
    return [name for name in names
            if name not in ("exec", "fixpoint") and not name.startswith("print-")]


def share(check: harness.Check, files: Files, turn: int, count: int) -> Files:
    """Some `count` of the files, others on each turn; all of them under --full."""
    start = turn * 7 % len(files)
    return check.sample([*files[start:], *files[:start]], count)


def judge(check: harness.Check, files: Files, *flags: str) -> Tuple[Counter[str], List[str]]:
    """How often each verdict was given, and the faults."""
    verdicts: Counter[str] = collections.Counter()
    faults = []
    for start in range(0, len(files), BATCH):
        batch = files[start:start + BATCH]
        run = check.run("opt-run", "-check", "-disable-output", "-j1", *flags, *batch, timeout=900)
        verdicts.update(re.findall(r": (same \(unchanged\)|same|differs|inconclusive)", run.stdout))
        if run.returncode not in (0, 4):
            errors = re.findall(r"^.*error: .*", run.stderr, flags=re.M)
            faults += [f"{' '.join(flags)}: {error}"
                       for error in errors or [f"status {run.returncode} from {batch[0]} on"]]
    return verdicts, faults


def transform(check: harness.Check, files: Files, *flags: str) -> List[str]:
    run = check.run("opt-run", "-j1", *flags, *files, timeout=900)
    shaders = re.split(r"^(?=shader: )", run.stdout, flags=re.M)[1:]
    if run.returncode or len(shaders) != len(files):
        raise SystemExit(f"opt-run {' '.join(flags)} failed: {run.stderr}")
    return shaders


def failing_scripts(check: harness.Check, cases: Files, *flags: str) -> List[str]:
    """Runs the script of each case that the flags change."""
    failed = []
    for case, text in zip(cases, transform(check, cases, *flags)):
        if text == case.read_text("utf-8"):
            continue
        script = case.with_name("run.test" if case.parts[-3] == "exec" else f"{case.stem}.test")
        if check.run("nir-run", "-", script, stdin=text).returncode:
            failed.append(f"{' '.join(flags)}: {case}")
    return failed


def check_pipeline(check: harness.Check, shaders: Files, cases: Files,
                   turn: int, pipeline: str) -> Tuple[str, List[str]]:
    """A summary, and the faults of the whole pipeline and of prefixes of its changes."""
    flag = f"-pass={pipeline}"
    verdicts, faults = judge(check, share(check, shaders, turn, 10), flag)
    faults += failing_scripts(check, share(check, cases, turn, 8), flag)
    for i, limit in enumerate(LIMITS):
        if check.full or i == turn % len(LIMITS):
            flags = flag, f"-rewrite-limit={limit}"
            part = slice(5 * i + turn % 5, None, 5 * len(LIMITS))
            faults += judge(check, share(check, shaders[part], turn, 4), *flags)[1]
            faults += failing_scripts(check, share(check, cases[part], turn, 4), *flags)
    return ", ".join(f"{count} {verdict}" for verdict, count in sorted(verdicts.items())), faults


def check_leftovers(check: harness.Check) -> None:
    """Only locals that Mesa too leaves in memory may still be there."""
    files = check.sample(check.files("exec/*/early.nir"), 12)
    local = re.compile(r"= deref_var &\S+ \(function_temp")
    check.none("shaders from SPIR-V that do not get all the way to registers", [
        path for path, text in zip(files, transform(check, files, f"-pass={TO_REGISTERS}"))
        if re.search(r"= phi |^\s*(call|return|continue)\b", text, flags=re.M)
        or local.search(text) and not local.search(path.with_name("ssa.nir").read_text("utf-8"))])


def main() -> None:
    check = harness.Check(__doc__)
    cases = check.files("exec/*/*.nir", "piglit/*/*.nir")
    shaders = check.files("dumps/mesa-*/*.nir", "pairs/*.nir") + cases
    if not check.full:
        shaders = [path for path in shaders if path.stat().st_size < 40000]
        cases = [path for path in cases if not path.parent.name.startswith("bench-")]
    jobs = list(enumerate(pass_names(check) + VARIANTS))
    results = check.map(lambda job: check_pipeline(check, shaders, cases, *job), jobs)
    for (_, pipeline), (summary, faults) in zip(jobs, results):
        check.none(f"{pipeline} ({summary}); faults", faults)
    check_leftovers(check)
    check.finish()


if __name__ == "__main__":
    main()
