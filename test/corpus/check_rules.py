#!/usr/bin/env python3
"""Holds the algebraic engine, its rules and nir-prove to the corpus.

--full also counts machine instructions with callgrind, so give it a release build."""

import csv
import json
import pathlib
import re
import sys
from typing import Dict

import check_running
import harness

TESTS = pathlib.Path(__file__).resolve().parents[1]
PIPELINES = {"alg": "fixpoint(algebraic,const-fold,copy-prop,dce)", "opt": "opt-loop"}


def check_automaton(check: harness.Check) -> None:
    files = check.sample(check.files("pairs/*.nir", "exec/*/*.nir", "piglit/*/*.nir",
                                     "dumps/mesa-*/**/*.nir"), 150)
    for name in ("main", "late"):
        run = check.run("test/rules/naive-match", name, *files)
        check.expect(run.returncode == 0, f"the {name} automaton beside a naive search of "
                     f"{len(files)} files: {run.stderr.splitlines()[-1]}")


def check_gain(check: harness.Check) -> None:
    with (check.corpus / "pairs/expected.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    files = [check.corpus / "pairs" / f"{row['name']}.nir" for row in rows]
    for column, pipeline in PIPELINES.items():
        report = json.loads(check.run("nir-report", "-json", f"-pass={pipeline}", *files).stdout)
        assert len(report["shaders"]) == len(files)
        mesa = sum(int(row[f"{column}.alu_work"]) for row in rows)
        check.at_most(f"alu_work after {pipeline}, where Mesa leaves {mesa}",
                      report["totals"]["alu_work"]["after"], mesa - 1)


def check_behaviour(check: harness.Check) -> None:
    files = check.sample(check.files("pairs/*.nir"), 12)
    cases = check.sample(check_running.cases(check), 30)
    for pipeline in [*PIPELINES.values(), "opt-loop,algebraic-late"]:
        runs = check.map(lambda path: check.run("opt-run", "-check", "-disable-output",
                                                f"-pass={pipeline}", path, timeout=600), files)
        check.none(f"of {len(files)} shaders, -check fails after {pipeline}",
                   [run.stderr[:400] for run in runs if run.returncode not in (0, 4)])
        failed = check.map(lambda case: check_running.failure(check, case, pipeline), cases)
        check.none(f"of {len(cases)} executable cases, failing after {pipeline}",
                   [text for text in failed if text])


def verdicts(check: harness.Check, name: str) -> Dict[str, str]:
    flags = [] if check.full else ["-time-limit=0"]
    run = check.run("nir-prove", "-json", *flags, TESTS / "prove/Inputs" / name, timeout=900)
    return {claim["name"]: claim["verdict"] for claim in map(json.loads, run.stdout.splitlines())}


def check_history(check: harness.Check) -> None:
    table = (check.corpus / "logs/wrong-rules.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| (\d+) \|", table, flags=re.M)
    wrong, right = verdicts(check, "wrong.rules"), verdicts(check, "right.rules")
    check.none(f"of the {len(rows)} rows of wrong-rules.md, not in both rule files",
               [row for row in rows if f"wrong-{row}" not in wrong or f"right-{row}" not in right])
    check.none(f"of {len(wrong)} wrong rules, not refuted",
               [item for item in wrong.items() if item[1] != "refuted"])
    check.none(f"of {len(right)} corrected rules, neither proved nor tested",
               [item for item in right.items() if item[1] not in ("proved", "tested")])
    check.note(f"proved: {list(right.values()).count('proved')}")


def generated(check: harness.Check, what: str, count: int) -> pathlib.Path:
    path = check.scratch / f"{what}-{count}"
    run = check.run(sys.executable, TESTS / "rules/Inputs/generate.py", what, count)
    path.write_text(run.stdout)
    return path


def cost(check: harness.Check, pipeline: str, shader: pathlib.Path) -> int:
    run = check.run("/usr/bin/env", "valgrind", "--tool=callgrind", "--toggle-collect=nt_run_pass",
                    "--callgrind-out-file=/dev/null", check.build / "opt-run", "-disable-output",
                    "-disable-verify", f"-pass={pipeline}", shader, timeout=900)
    assert run.returncode == 0, run.stderr
    return int(re.findall(r"Collected : (\d+)", run.stderr)[-1])


def check_scaling(check: harness.Check) -> None:
    for chain in ("products", "identities"):
        short, long = (cost(check, "algebraic", generated(check, chain, n)) for n in (1000, 10000))
        check.at_most(f"the cost of a chain of 10,000 {chain} over that of 1,000", long / short, 11)
    shader = generated(check, "inert", 10000)
    few, many = (cost(check, f"algebraic<rules={generated(check, 'deep_rules', n)}>", shader)
                 for n in (100, 1000))
    check.at_most("where nothing matches, the cost of 1,000 rules over 100", many / few, 1.2)


def main() -> None:
    check = harness.Check(__doc__)
    check_automaton(check)
    check_gain(check)
    check_behaviour(check)
    check_history(check)
    if check.full:
        check_scaling(check)
    check.finish()


if __name__ == "__main__":
    main()
