#!/usr/bin/env python3
"""Compares licm, peephole-select and opt-loop with what Mesa makes of corpus/pairs."""

import csv
import re
import runpy
from typing import Dict, List

import harness

Counts = Dict[str, int]

ANY = "indirect-load-ok;expensive-alu-ok"
HOISTS = {"licm": "licm", "licm_spec": "licm<speculate=safe>"}
SELECTS = {f"sel{limit}": f"peephole-select<limit={limit}>" for limit in (0, 1, 8, 1000)} | {
    f"sel{limit}_any": f"peephole-select<limit={limit};{ANY}>" for limit in (8, 1000)}


class Pairs:
    def __init__(self, check: harness.Check) -> None:
        self.check = check
        self.count = runpy.run_path(str(check.shared / "tools/mesa-peer/count.py"))["count"]
        with (check.corpus / "pairs/expected.tsv").open(encoding="utf-8") as file:
            self.rows = check.sample(list(csv.DictReader(file, delimiter="\t")), 55)

    def after(self, pipeline: str) -> List[Counts]:
        files = [self.check.corpus / "pairs" / f"{row['name']}.nir" for row in self.rows]
        run = self.check.run("opt-run", f"-pass={pipeline}", *files)
        shaders = re.split(r"^shader: ", run.stdout, flags=re.M)[1:]
        if run.returncode or len(shaders) != len(files):
            raise SystemExit(f"{pipeline} failed: {run.stderr}")
        return [self.count(shader) for shader in shaders]

    def compare(self, pipeline: str, run: str, field: str) -> Dict[str, int]:
        """By shader, our count less Mesa's."""
        ours = [counts[field] for counts in self.after(pipeline)]
        mesa = [int(row[f"{run}.{field}"]) for row in self.rows]
        excess = {row["name"]: a - b for row, a, b in zip(self.rows, ours, mesa)}
        self.check.note(f"{pipeline}: {field} {sum(ours)}, Mesa {sum(mesa)}; "
                        f"equal on {list(excess.values()).count(0)} of {len(excess)}")
        return excess


def main() -> None:
    check = harness.Check(__doc__)
    pairs = Pairs(check)
    for run, pipeline in HOISTS.items():
        excess = pairs.compare(pipeline, run, "loop_work")
        check.none(f"{pipeline} leaves more work in loops than Mesa",
                   [item for item in excess.items() if item[1] > 0])
    for run, pipeline in SELECTS.items():
        excess = pairs.compare(pipeline, run, "ifs")
        check.none(f"{pipeline} leaves another number of ifs than Mesa",
                   [item for item in excess.items() if item[1]])
    for field in ("instrs", "ifs"):
        excess = pairs.compare("opt-loop", "opt", field)
        check.at_most(f"{field} that opt-loop leaves beyond Mesa's", sum(excess.values()), 0)
    check.finish()


if __name__ == "__main__":
    main()
