#!/usr/bin/env python3
"""Makes one change to a live instruction of a real driver's dump, and asks nir-check -driver."""

import collections
import lzma
import pathlib
import random
import re
from typing import Callable, Dict, List, NamedTuple, Optional, Set, Tuple

import harness

SEED = 1
MUTANTS_PER_LOG = 6
MAX_DUMP_BYTES = 1 << 20

DEFINITION = re.compile(r"\s*(?:con |div )?(\d+(?:x\d+)?) +(%\d+) = (\S+)")
# An opcode is changed to the next of its group.
GROUPS = [group.split() for group in (
    "fadd fmul fmin", "fmax fsub", "ffma flrp", "fneg fsat fabs", "frcp fsqrt frsq", "fsin fcos",
    "fexp2 flog2", "ffloor ffract fceil", "iadd isub imul", "ishl ushr", "ishr udiv umod",
    "iand ior ixor", "imin imax", "umin umax", "flt fge", "feq fneu", "ieq ine", "ilt ige",
    "ult uge", "flt32 fge32", "feq32 fneu32", "ieq32 ine32", "ilt32 ige32", "ult32 uge32",
    "@ddx @ddy", "@inclusive_scan @exclusive_scan")]
NEXT_OPCODE = {op: group[(i + 1) % len(group)] for group in GROUPS for i, op in enumerate(group)}


Channel = Tuple[str, int]


class Dump(NamedTuple):
    lines: List[str]
    live: List[int]  # the lines all of whose result reaches an effect
    types: Dict[str, str]
    constants: Set[str]
    copies: Set[str]  # and undefined values: another value may well be the same to them


def width(type_: str) -> int:
    return int(type_.partition("x")[2] or 1)


def channels_read(line: str, channel: Optional[int], types: Dict[str, str]) -> List[Channel]:
    """What that channel of the line's result depends on; with None, what the line does."""
    match = DEFINITION.match(line)
    operands = [(name, ["xyzw".find(c) if width(types[name]) <= 4 else ord(c) - ord("a")
                        for c in swizzle] or list(range(width(types[name]))))
                for name, swizzle in re.findall(r"(%\d+)\b(?! =)(?:\.([a-z]+))?", line)
                if name in types]
    if match and channel is not None and match[3].startswith("vec"):
        operands = operands[channel:channel + 1]
    elif match and channel is not None and re.match(r"(?!deref)[a-z]", match[3]) and \
            all(len(read) == width(match[1]) for _, read in operands):
        operands = [(name, [read[channel]]) for name, read in operands]
    mask = re.search(r"wrmask=([xyzw]+)", line)
    if mask and "@store_" in line:
        value = int("@store_deref" in line)
        operands[value] = operands[value][0], ["xyzw".find(c) for c in mask[1]]
    return [(name, c) for name, read in operands for c in read]


def local_written(line: str, lines: List[str], defined: Dict[str, int]) -> Optional[str]:
    """The local variable that it stores to, or the register."""
    match = re.search(r"@(?:store|copy)_deref \((%\d+)|@store_reg \(%\d+, (%\d+)", line)
    return local_behind(match[1] or match[2], lines, defined) if match else None


def local_behind(name: str, lines: List[str], defined: Dict[str, int]) -> Optional[str]:
    while name in defined:
        line = lines[defined[name]]
        variable = re.search(r"deref_var &(.*) \((?:function|shader)_temp ", line)
        parent = re.search(r"deref_(?:array|struct) &\W*(%\d+)", line)
        if variable or "@decl_reg" in line or not parent:
            return variable[1] if variable else name if "@decl_reg" in line else None
        name = parent[1]
    return None


def read_dump(text: str) -> Dump:
    """Drops the comments, and the values printed beside operands. Looks at the last function."""
    text = re.sub(r"(%\d+)(\.[a-z]+)? \([-0-9tf][^)]*\)(?<!handle\))(?<!deref\))(?<!offset\))"
                  r"(?<!intrinsic\))", r"\1\2", text)
    lines = [re.sub(r" +// (?!exact|preserve|don't|flatten|unroll|no).*", "", line)
             for line in text.splitlines(True)]
    body = range(max(i for i, line in enumerate(lines) if line.startswith("impl ")), len(lines))
    matches = {i: match for i in body for match in [DEFINITION.match(lines[i])] if match}
    defined = {match[2]: i for i, match in matches.items()}
    types = {match[2]: match[1] for match in matches.values()}
    stores = collections.defaultdict(list)
    for i in body:
        if "%" in lines[i] and "@prefetch" not in lines[i] and (i not in matches or
                                                                "atomic" in lines[i]):
            stores[local_written(lines[i], lines, defined)].append(i)
    pending: List[Tuple[int, Optional[int]]] = [(i, None) for i in stores.pop(None, [])]
    live = set()
    while pending:
        at, channel = each = pending.pop()
        if each in live:
            continue
        live.add(each)
        for name, read in channels_read(lines[at], channel, types):
            pending.append((defined[name], read))
            if "= deref_" not in lines[at]:
                pending += [(i, None) for i in stores.pop(local_behind(name, lines, defined), [])]
    whole = [i for i in body if (i, None) in live or i in matches and
             (any if "@" in lines[i] else all)((i, c) in live for c in range(width(matches[i][1])))]
    return Dump(lines, whole, types, {m[2] for m in matches.values() if m[3] == "load_const"},
                {m[2] for m in matches.values() if re.match("mov|vec|undefined", m[3])})


def change_opcode(dump: Dump, at: int, rng: random.Random) -> Optional[str]:
    match = DEFINITION.match(dump.lines[at])
    opcode = match[3].split(".")[0] if match else ""
    if opcode not in NEXT_OPCODE:
        return None
    return dump.lines[at].replace(f"= {opcode}", f"= {NEXT_OPCODE[opcode]}")


def change_operand(dump: Dump, at: int, rng: random.Random) -> Optional[str]:
    """To another value of that type from the same block."""
    line = dump.lines[at]
    uses = [use for use in re.finditer(r"%\d+\b(?! =)", line) if use[0] in dump.types]
    if not uses or re.search(r"deref_|= phi|_reg", line):
        return None
    use = rng.choice(uses)
    if use[0] in dump.copies:
        return None
    others = []
    for earlier in reversed(dump.lines[:at]):
        if "block b" in earlier:
            break
        match = DEFINITION.match(earlier)
        if match and match[1] == dump.types[use[0]] and match[2] != use[0] and \
                not re.match("load_const|undefined|deref_|mov|@decl_reg", match[3]):
            others.append(match[2])
    return line[:use.start()] + rng.choice(others) + line[use.end():] if others else None


def change_index(dump: Dump, at: int, rng: random.Random) -> Optional[str]:
    """The `base` of an input or output only numbers its slot for the driver."""
    line = dump.lines[at]
    if "@resource_intel" in line:  # its binding is a note for the driver
        return None
    changes = [(r"\b(binding|desc_set|offset0|offset1|target)=(\d+)", 1, "{}={}"),
               (r"(location=\w+?(?:VAR|GENERIC|DATA))(\d+)", 1, "{}{}")]
    if "io location" not in line and "_reg" not in line:
        changes.append((r"\b(base)=(\d+)", 16, "{}={}"))
    for pattern, step, form in rng.sample(changes, len(changes)):
        match = re.search(pattern, line)
        if match:
            return line.replace(match[0], form.format(match[1], int(match[2]) + step), 1)
    return re.sub(r"_op=iadd", "_op=umax", line) if "_op=iadd" in line else None


def change_component(dump: Dump, at: int, rng: random.Random) -> Optional[str]:
    line = dump.lines[at]
    swizzles = [s for s in re.finditer(r"(%\d+)\.([xyzw])\b", line)
                if "x" in dump.types[s[1]] and s[1] not in dump.constants]
    if swizzles:
        swizzle = rng.choice(swizzles)
        letters = "xyzw"[:int(dump.types[swizzle[1]].split("x")[1])].replace(swizzle[2], "")
        return line[:swizzle.start(2)] + rng.choice(letters) + line[swizzle.end(2):]
    match = re.search(r", component=(\d)", line)
    return line.replace(match[0], f", component={int(match[1]) ^ 1}") if match else None


def drop_store(dump: Dump, at: int, rng: random.Random) -> Optional[str]:
    return "" if re.match(r"\s*@\w*(store|export)", dump.lines[at]) else None


Mutation = Callable[[Dump, int, random.Random], Optional[str]]
MUTATIONS: List[Mutation] = [
    change_opcode, change_operand, change_index, change_component, drop_store]


def dumps_of(log: pathlib.Path) -> List[Tuple[int, str]]:
    """With their numbers. A driver's own shaders are left out."""
    text = lzma.decompress(log.read_bytes()).decode("utf-8", "replace")
    pieces = re.split(r"^(?=shader: )", text, flags=re.M)[1:]
    return [(number, piece[:piece.rindex("\n}\n") + 3]) for number, piece in enumerate(pieces, 1)
            if "\n}\n" in piece and "\nimpl " in piece and len(piece) < MAX_DUMP_BYTES and
            "internal: true" not in piece and "name: TTN" not in piece]


def judge_log(check: harness.Check, log: pathlib.Path) -> List[Tuple[str, str]]:
    """The verdict and a description of each mutant that is valid."""
    rng = random.Random(f"{SEED} {log.name}")
    dumps, results = dumps_of(log), []
    for _ in range(4 * MUTANTS_PER_LOG if dumps else 0):
        number, text = rng.choice(dumps)
        dump, mutate = read_dump(text), rng.choice(MUTATIONS)
        sites = [(at, line) for at in dump.live for line in [mutate(dump, at, rng)]
                 if line is not None and line != dump.lines[at]]
        if not sites:
            continue
        at, line = rng.choice(sites)
        before = check.scratch / f"{log.name}.nir"
        before.write_text("".join(dump.lines))
        run = check.run("nir-check", "-driver", "-solver=none", before, "-",
                        stdin="".join([*dump.lines[:at], line, *dump.lines[at + 1:]]))
        if run.returncode != 1:
            verdict = run.stdout.splitlines()[-1] if run.stdout else f"status {run.returncode}"
            results.append((verdict, f"{log.name} dump {number} line {at + 1}: "
                            f"{dump.lines[at].strip()[:90]} => {line.strip()[:90]}"))
        if len(results) == MUTANTS_PER_LOG:
            break
    return results


def main() -> None:
    check = harness.Check(__doc__)
    logs = check.sample(check.files("driver-logs/*/clean/*.log.xz"), 48)
    results = [each for found in check.map(lambda log: judge_log(check, log), logs)
               for each in found]
    counts = collections.Counter(verdict.split(":")[0] for verdict, _ in results)
    check.note("\n".join(f"{verdict}: {what}" for verdict, what in sorted(results)
                         if verdict != "differs"))
    check.none("mutants without a verdict",
               [what for verdict, what in results if "status" in verdict])
    # Over half of these are no faults, such as x - 0 for x + 0.
    check.at_most(f"percent the same of {len(results)} mutants",
                  round(100 * counts["same"] / len(results), 1), 4 if check.full else 5.5)
    check.at_least("percent that differ", round(100 * counts["differs"] / len(results), 1),
                   88 if check.full else 86)
    check.finish()


if __name__ == "__main__":
    main()
