#!/usr/bin/env python3
"""Plants one fault at a time in real dumps of all three releases. The first error must be on the
line that is wrong. Also cuts dumps off at every byte, which must never crash the tool."""

import random
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Callable, Iterator, NamedTuple, Optional

import harness

VALUE = re.compile(r"(?:%|\bssa_)\d+")
DEFINITION = re.compile(
    r"\s*(?:(?:con |div )?(?P<bits>\d+)(?:x(?P<width>\d+))?|vec(?P<old_width>\d+) +"
    r"(?P<old_bits>\d+)(?: con| div)?) +(?P<name>(?:%|ssa_)\d+)(?P<debug>\S*) = (?P<op>\S+)")
LABEL = re.compile(r"\s*(?:con |div )?block (b\d+|block_\d+):")
PHI_OPERAND = re.compile(r"(b\d+|block_\d+): ((?:%|ssa_)\d+)[^ ,]*(?: \([^)]*\))?")
SAME_SIZE = re.compile(r"(mov|[if](add|mul|neg|min|max)|iand|ior|ffma|vec\d+)\b")


@dataclass
class Value:
    line: int
    name: str
    shape: tuple[int, int]
    op: str
    block: int
    arms: tuple[tuple[int, bool], ...]  # the ifs around it: their line, and whether in the else
    operands: list[str]


@dataclass
class Function:
    lines: list[str]  # of the whole file
    values: dict[str, Value] = field(default_factory=dict)
    labels: list[str] = field(default_factory=list)
    jumps: list[int] = field(default_factory=list)
    has_dead_code: bool = False

    def plain(self) -> list[Value]:
        return [v for v in self.values.values() if SAME_SIZE.match(v.op) and v.operands]

    def phis(self) -> list[Value]:
        return [v for v in self.values.values() if v.op == "phi" and v.operands]


class Mutant(NamedTuple):
    """Replaces lines[start:end]; `wrong` is the line to blame afterwards. All count from 0."""

    start: int
    end: int
    lines: list[str]
    wrong: int


def code_of(line: str) -> str:
    return re.split(r"//|/\* &", line)[0]


def read_functions(lines: list[str]) -> Iterator[Function]:
    fn = Function(lines)
    arms: list[tuple[int, bool]] = []
    for i, line in enumerate(lines):
        text, found, label = line.strip(), DEFINITION.match(line), LABEL.match(line)
        if line.startswith("}"):
            yield fn
            fn = Function(lines)
        elif found and not found["debug"]:
            shape = (int(found["bits"] or found["old_bits"]),
                     int(found["width"] or found["old_width"] or 1))
            fn.values[found["name"]] = Value(i, found["name"], shape, found["op"], len(fn.labels),
                                             tuple(arms), VALUE.findall(code_of(line))[1:])
        elif label:
            fn.labels.append(label[1])
        elif re.match(r"(if|(con |div )?loop) .*\{$", text):
            arms.append((i, False))
        elif text == "} else {":
            arms[-1] = (arms[-1][0], True)
        elif text == "}" and arms:
            arms.pop()
        elif text in ("break", "continue", "return", "halt"):
            fn.jumps.append(i)
        fn.has_dead_code |= len(fn.labels) > 1 and bool(re.search(r"preds: ?(,|\*/|$)", line))


def rewritten(fn: Function, value: Value, pattern: str, text: str) -> Mutant:
    """Replaces the first match after the `=`."""
    head, tail = fn.lines[value.line].split(" = ", 1)
    tail = re.sub(pattern, text, tail, count=1)
    return Mutant(value.line, value.line + 1, [f"{head} = {tail}"], value.line)


def use_before_definition(fn: Function) -> Iterator[Mutant]:
    for value in fn.plain():
        for i in range(value.line + 1, min(value.line + 40, len(fn.lines))):
            if "succs:" in fn.lines[i] or " goto " in fn.lines[i]:
                break
            if value.name in VALUE.findall(code_of(fn.lines[i])):
                moved = [*fn.lines[value.line + 1:i + 1], fn.lines[value.line]]
                yield Mutant(value.line, i + 1, moved, i - 1)
                break


def use_across_arms(fn: Function) -> Iterator[Mutant]:
    """Anything may be used in dead code, so functions that have some are left out."""
    in_arm = {(value.arms, value.shape): value for value in fn.values.values()}
    for user in [] if fn.has_dead_code else fn.plain():
        operand = fn.values.get(user.operands[0])
        if operand and operand.op != "load_const" and user.arms:
            line, in_else = user.arms[-1]
            other = in_arm.get(((*user.arms[:-1], (line, not in_else)), operand.shape))
            if other:
                yield rewritten(fn, user, VALUE.pattern, other.name)


def missing_phi_operand(fn: Function) -> Iterator[Mutant]:
    for phi in fn.phis():
        yield rewritten(fn, phi, PHI_OPERAND.pattern + "(, )?", "")


def extra_phi_operand(fn: Function) -> Iterator[Mutant]:
    for phi in fn.phis():
        named = [label for label, _ in PHI_OPERAND.findall(fn.lines[phi.line])]
        for label in (named[0], next(each for each in fn.labels if each not in named)):
            yield rewritten(fn, phi, "phi ", f"phi {label}: {phi.operands[0]}, ")


def wrong_bit_size(fn: Function) -> Iterator[Mutant]:
    for value in fn.plain():
        line = re.sub(rf"\b{value.shape[0]}(?=[x ])", "16" if value.shape[0] == 32 else "32",
                      fn.lines[value.line], count=1)
        yield Mutant(value.line, value.line + 1, [line], value.line)


def bad_swizzle(fn: Function) -> Iterator[Mutant]:
    for value in fn.plain():
        operand = fn.values.get(value.operands[0])
        if operand and operand.shape[1] < 4 and operand.op != "load_const":
            channels = 1 if value.op.startswith("vec") else value.shape[1]
            swizzle = "x" * (channels - 1) + "xyzw"[operand.shape[1]]
            yield rewritten(fn, value, rf"({VALUE.pattern})(\.\w+)?", r"\1." + swizzle)


def duplicate_definition(fn: Function) -> Iterator[Mutant]:
    for value in fn.values.values():
        yield Mutant(value.line, value.line, [fn.lines[value.line]], value.line + 1)


def code_after_jump(fn: Function) -> Iterator[Mutant]:
    for i in fn.jumps:
        old = fn.lines[i].startswith("\t")
        line = "\tvec1 32 ssa_999999 = undefined" if old else "    32 %999999 = undefined"
        yield Mutant(i + 1, i + 1, [line], i + 1)


MUTATIONS: list[Callable[[Function], Iterator[Mutant]]] = [
    use_before_definition, use_across_arms, missing_phi_operand, extra_phi_operand,
    wrong_bit_size, bad_swizzle, duplicate_definition, code_after_jump,
]


def try_mutants(check: harness.Check, dump: Path) -> list[tuple[str, Optional[str]]]:
    """For each mutant, its kind and what went wrong."""
    lines = dump.read_text().split("\n")
    functions = list(read_functions(lines))
    rng = random.Random(dump.name)
    planted = {}
    for mutate in MUTATIONS:
        mutants = [mutant for fn in functions for mutant in mutate(fn)]
        if mutants:
            start, end, new, wrong = rng.choice(mutants)
            path = check.scratch / f"{dump.parent.name}.{dump.stem}.{mutate.__name__}.nir"
            path.write_text("\n".join(lines[:start] + new + lines[end:]))
            planted[path] = (mutate.__name__, wrong + 1)
    result = check.run("opt-run", "-disable-output", *planted) if planted else None
    outcomes = []
    for path, (kind, wrong) in planted.items():
        assert result
        error = re.search(rf"^{re.escape(str(path))}:(\d+):\d+: error: .*", result.stderr, re.M)
        is_right = result.returncode == 1 and error and int(error[1]) == wrong
        problem = f"{path.name}, line {wrong}: {error[0] if error else 'no error'}"
        outcomes.append((kind, None if is_right else problem))
        path.unlink()
    return outcomes


def survives_truncation(check: harness.Check, dump: Path) -> bool:
    text = dump.read_bytes()
    for first in range(0, len(text), 1000):
        paths = [check.scratch / f"{dump.parent.name}.{dump.stem}.{i}" for i in range(1000)]
        for length, path in enumerate(paths, first):
            path.write_bytes(text[:length])
        result = check.run("opt-run", *paths)
        for path in paths:
            path.unlink()
        if result.returncode not in (0, 1):
            return False
    return True


def main() -> None:
    check = harness.Check(__doc__)
    dumps = check.files("dumps/mesa-*/*.nir")
    small = [dump for dump in dumps if check.full or dump.stat().st_size < 50000]
    results = check.map(lambda dump: try_mutants(check, dump), check.sample(small, 150))
    for mutate in MUTATIONS:
        problems = [problem for each in results for kind, problem in each
                    if kind == mutate.__name__]
        what = mutate.__name__.replace("_", " ")
        check.at_least(f"{what}: mutants", len(problems), 5)
        check.none(f"{what}: not rejected at the right line", list(filter(None, problems)))

    cut = []
    for release in ("22.3", "24.0", "26.2"):
        with_phis = [dump for dump in dumps if dump.parent.name.endswith(release)
                     and dump.stat().st_size < 10000 and " = phi " in dump.read_text()]
        cut += sorted(with_phis, key=lambda dump: dump.stat().st_size)[:5 if check.full else 1]
    survived = check.map(lambda dump: survives_truncation(check, dump), cut)
    check.none(f"dumps with a crash among their {sum(d.stat().st_size for d in cut)} truncations",
               [dump for dump, ok in zip(cut, survived) if not ok])
    check.finish()


if __name__ == "__main__":
    main()
