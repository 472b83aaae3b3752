#!/usr/bin/env python3
"""Holds the checker to both its duties: no alarm on right passes, and an alarm on wrong ones."""

import collections
import itertools
import pathlib
import random
import re
from typing import Callable, Iterator, List, Optional, Tuple

import harness

Pair = Tuple[pathlib.Path, pathlib.Path]

VALUE = r"%\d+(?: \([^)]*\))?(?:\.[a-z]+)?"
ORDERED = "isub|ishl|ishr|ushr|udiv|idiv|umod|imod|irem|fdiv|fsub|fpow|[iuf]lt|[iuf]ge"
OPPOSITES = {"ilt": "ige", "ige": "ilt", "ult": "uge", "uge": "ult", "flt": "fge", "fge": "flt",
             "ieq": "ine", "ine": "ieq", "feq": "fneu", "fneu": "feq"}
MUTANTS_PER_KIND = 3


def swap_operands(line: str) -> str:
    line = re.sub(rf"(= (?:{ORDERED}) )({VALUE}), ({VALUE})", r"\1\3, \2", line)
    return re.sub(rf"(= bcsel {VALUE}, )({VALUE}), ({VALUE})", r"\1\3, \2", line)


def change_constant(line: str) -> str:
    def changed(match: "re.Match[str]") -> str:
        bits = int(match[1], 16)
        is_float = 0x30000000 < bits & 0x7fffffff < 0x50000000
        return f"load_const (0x{(bits + (0x200000 if is_float else 1)) & 0xffffffff:08x})"
    return re.sub(r"load_const \(0x([0-9a-f]{8})(?: = [^)]*)?\).*", changed, line)


def change_predicate(line: str) -> str:
    return re.sub(rf"= ({'|'.join(OPPOSITES)}) ", lambda match: f"= {OPPOSITES[match[1]]} ", line)


def drop_store(line: str) -> str:
    return "" if re.match(r"\s*@store_", line) else line


def swap_phi(line: str) -> str:
    return re.sub(rf"(= phi b\d+: )({VALUE})(, b\d+: )({VALUE})", r"\1\4\3\2", line)


MUTATIONS: List[Callable[[str], str]] = [
    swap_operands, change_constant, change_predicate, drop_store, swap_phi]


def mutants(path: pathlib.Path) -> Iterator[Tuple[str, str]]:
    # The value printed beside an operand would contradict a changed constant.
    lines = re.sub(r"(%\d+) \([-0-9tf][^)]*\)", r"\1", path.read_text("utf-8")).splitlines(True)
    chooser = random.Random(f"{path.parent.name}/{path.name}")
    for mutate in MUTATIONS:
        sites = [i for i, line in enumerate(lines) if mutate(line) != line]
        for i in chooser.sample(sites, min(len(sites), MUTANTS_PER_KIND)):
            yield (f"{path}:{i + 1} {mutate.__name__}",
                   "".join([*lines[:i], mutate(lines[i]), *lines[i + 1:]]))


def verdict(check: harness.Check, before: pathlib.Path, after: object, text: str = "") -> str:
    run = check.run("nir-check", "-solver=none", before, after, stdin=text)
    return run.stdout.splitlines()[-1] if run.stdout else run.stderr


def judge_mutants(check: harness.Check, path: pathlib.Path) -> List[Optional[str]]:
    """For each mutant that fails its script: nothing if the checker sees it, or else its name."""
    results = []
    for name, text in mutants(path):
        if check.run("nir-run", "-", path.with_name("run.test"), stdin=text).returncode in (3, 4):
            found = verdict(check, path, "-", text)
            results.append(None if found == "differs" else f"{name}: {found}")
    return results


def check_mutants(check: harness.Check) -> None:
    stages = [path for path in check.files("exec/*/ssa.nir", "exec/*/opt.nir")
              if not path.parent.name.startswith("bench-")]
    results = list(itertools.chain.from_iterable(
        check.map(lambda path: judge_mutants(check, path), check.sample(stages, 10))))
    missed = [name for name in results if name]
    check.note("\n".join(missed[:40]))
    check.at_least(f"percent found of {len(results)} failing mutants",
                   round(100 - 100 * len(missed) / len(results), 1), 95)


def right_pairs(check: harness.Check) -> List[Pair]:
    pairs = [(path.parent.with_name(path.name.rsplit(".", 2)[0] + ".nir"), path)
             for path in check.files("pairs/after/*.nir")]
    for opt in check.files("exec/*/opt.nir"):
        stages = [opt.with_name(f"{name}.nir") for name in ("early", "ssa", "opt", "regs")]
        pairs += itertools.combinations([path for path in stages if path.exists()], 2)
    return pairs


def check_right_pairs(check: harness.Check) -> None:
    pairs = check.sample(right_pairs(check), 40)
    verdicts = check.map(lambda pair: verdict(check, *pair), pairs)
    others = [(found, f"{a} {b}: {found}") for (a, b), found in zip(pairs, verdicts)
              if found != "same"]
    check.note("\n".join(line for _, line in others))
    check.none(f"alarms on {len(pairs)} pairs that Mesa made",
               [line for found, line in others if not found.startswith("inconclusive")])
    # In a sample, one pair is 2.5%.
    check.at_least("percent the same", round(100 - 100 * len(others) / len(pairs), 1),
                   95 if check.full else 90)


def check_leaving_ssa(check: harness.Check, pattern: str, target: int) -> None:
    files = check.sample(check.files(pattern), 60)
    run = check.run("opt-run", "-check", "-pass=from-ssa", "-disable-output", *files, timeout=900)
    counts = collections.Counter(re.findall(r": (same$|differs|inconclusive.*)", run.stdout, re.M))
    check.note("\n".join(f"{count} {reason}" for reason, count in counts.items()))
    check.none(f"differences after from-ssa in {pattern}", ["differs"] * counts["differs"])
    check.at_least(f"percent the same of those it changed in {pattern}",
                   round(100 * counts["same"] / sum(counts.values()), 1), target)


def main() -> None:
    check = harness.Check(__doc__)
    check_right_pairs(check)
    check_leaving_ssa(check, "pairs/*.nir", 100)
    check_leaving_ssa(check, "dumps/mesa-*/*.nir", 75)
    check_mutants(check)
    check.finish()


if __name__ == "__main__":
    main()
