#!/usr/bin/env python3
"""Holds nir-prove to the Mesa 26.1 whose build or source is in $NIRTEXT_MESA, if there is one.

Every script must be judged. Then rules of the main script, and mutants of them, go through Mesa's
own generator, pass and evaluator: none that changes a result there may be proved."""

import collections
import json
import os
import pathlib
import random
import re
import resource
import shlex
import subprocess
import sys

import harness

HERE = pathlib.Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "prove/Inputs"))
import mutants  # noqa: E402


class Mesa:
    def __init__(self, check, folder):
        self.folder = pathlib.Path(folder).resolve()
        if not (self.folder / "build.ninja").exists():
            # A source tree's libnir is built beside its adapter.
            adapter = check.run("nir-mesa", "build", folder, timeout=1800).stdout.strip()
            self.folder = pathlib.Path(adapter).with_name("libnir")
        commands = json.loads((self.folder / "compile_commands.json").read_text())
        search = next(one for one in commands if one["file"].endswith("/nir_search.c"))
        self.nir = (self.folder / search["file"]).resolve().parent
        self.script = self.nir / "nir_opt_algebraic.py"
        self.flags = [word for word in shlex.split(search["command"]) if word[:2] in ("-I", "-D")]
        self.python = re.search(r"COMMAND = (\S+) \S+/nir_opt_algebraic.py",
                                (self.folder / "build.ninja").read_text())[1]

    def run_rules(self, rules, scratch):
        """For each, the word of run_mesa_rules.inc, and the inputs if it changed a result."""
        source, program = scratch / "rules.c", scratch / "rules"
        source.write_text(subprocess.check_output(
            [self.python, "-B", HERE / "mesa_rule_tables.py", self.nir], text=True,
            input="".join(f"{rule!r}\n" for rule in rules)))
        archives = [path for path in self.folder.glob("src/**/*.a")
                    if re.fullmatch(r"lib(nir|compiler|blake3|mesa_util\w*)", path.stem)]
        subprocess.run(["cc", "-w", *self.flags, f"-I{HERE}", source, "-Wl,--start-group",
                        *archives, "-Wl,--end-group", "-lstdc++", "-lm", "-o", program],
                       cwd=self.folder, check=True)
        run = subprocess.run(["prlimit", f"--as={2 << 30}", program], capture_output=True,
                             text=True, check=True)
        notes = dict(re.findall(r"^rule (\d+), (.*)", run.stderr, re.M))
        return [(word, notes.get(str(i), "")) for i, word in enumerate(run.stdout.split())]


def judge(check, *args):
    """The claims, and the CPU time that they took."""
    def used():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    before = used()
    run = check.run("nir-prove", "-json", f"-j{check.jobs}", *args, timeout=7200)
    assert run.returncode in (0, 3, 4), run.stderr
    return list(map(json.loads, run.stdout.splitlines())), used() - before


def count(claims):
    return collections.Counter(claim["verdict"] for claim in claims)


def check_scripts(check, mesa):
    scripts = [path for path in sorted(mesa.nir.parents[1].rglob("*.py"))
               if re.search(r"^ *import nir_algebraic", path.read_text("utf-8"), re.M)]
    tests = [] if check.full else ["-tests=64"]
    claims, seconds = judge(check, "-time-limit=0", *tests, *check.sample(scripts, 4))
    check.note(f"testing alone, {seconds:.1f} s of CPU time: {dict(count(claims))}")
    check.at_most(f"of {len(claims)} rules, the share that is unknown",
                  count(claims)["unknown"] / len(claims), 0.01)


def check_proof(check, mesa):
    claims, seconds = judge(check, "-no-cache", mesa.script)
    found = count(claims)
    check.note(f"the whole proof, {seconds:.0f} s of CPU time: {dict(found)}")
    check.at_most("refuted", found["refuted"], 80)
    check.at_least("of those not refuted, the share that is proved",
                   found["proved"] / (len(claims) - found["refuted"]), 0.9)


def check_mutants(check, mesa):
    prove, rng = check.build / "nir-prove", random.Random(check.scale)
    lines = check.run("nir-prove", "-print-rules", mesa.script).stdout.splitlines()
    rules = [mutants.read_tuple(line) for line in lines if line.startswith("(")]
    rules = rng.sample(rules, min(len(rules), check.scale * (600 if check.full else 30)))
    flags = [f"-j{check.jobs}", "-effort=1"]
    proved = [rule for rule, verdict in zip(rules, mutants.verdicts(prove, rules, *flags))
              if verdict == "proved"]
    changed = [mutants.mutate(rule, rng) for rule in proved for _ in range(2)]
    # With one test, it is the solver that must tell.
    verdicts = mutants.verdicts(prove, changed, "-tests=1", *flags)
    in_mesa = mesa.run_rules(proved + changed, check.scratch)
    for what, rows in [("rules", zip(proved, ["proved"] * len(proved), in_mesa)),
                       ("mutants", zip(changed, verdicts, in_mesa[len(proved):]))]:
        rows = list(rows)
        table = collections.Counter((ours, theirs) for _, ours, (theirs, _) in rows)
        check.note("; ".join(f"{n} {ours}, in Mesa {theirs}"
                             for (ours, theirs), n in sorted(table.items())))
        check.none(f"of {len(rows)} {what}, proved though Mesa's pass goes wrong",
                   [row for row in rows
                    if row[1] == "proved" and row[2][0] in ("changed", "crashes")])
    check.at_least("mutants that change a result in Mesa",
                   sum(word == "changed" for word, _ in in_mesa), len(proved) // 2)


def main() -> None:
    check = harness.Check(__doc__)
    mesa = Mesa(check, os.environ["NIRTEXT_MESA"]) if os.environ.get("NIRTEXT_MESA") else None
    if not mesa or not (mesa.nir.parents[2] / "VERSION").read_text().startswith("26.1."):
        check.note("skipped: $NIRTEXT_MESA is no build of Mesa 26.1")
        check.finish()
    check_scripts(check, mesa)
    check_mutants(check, mesa)
    if check.full:
        check_proof(check, mesa)
    check.finish()


if __name__ == "__main__":
    main()
