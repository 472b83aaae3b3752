#!/usr/bin/env python3
"""Reads every dump, log and pasted input. Mesa 26.2's text must print back byte for byte, and an
older release's must keep each instruction with its operands and flags."""

import collections
import csv
import lzma
import re

import harness

DEFINITION = re.compile(r"(?:con |div )?(?:vec\d+ +\d+ (?:con |div )?|\d+(?:x\d+)? +)%(\d+) = ")
NOT_INSTRUCTION = re.compile(r"$|//|/\*|}|(con |div )?(block|loop)\b|decl_|preamble ")
REWRITTEN = re.compile(r"\br\d+\b|-%|abs\(|\.sat\b")  # becomes several instructions
PASTED = {"09": (1, "ends inside 'impl main'"), "10": (1, "[alu-size")}


def facts_of(line):
    """What an instruction says, in a form that is the same for all three releases."""
    line = re.sub(r"\bssa_(?=\d)", "%", line).replace("block_", "b").replace("intrinsic ", "@")
    line = re.sub(r"^(\S+ +%\d+ = \w+)(.*) // exact.*", r"\1!\2", line.removeprefix("con ")
                  .removeprefix("div "))
    line = re.sub(r"/\* (ptr_stride=.*) \*/", r"\1", line)
    # Whether sampler 0 is shown on an operation that uses none depends on the release.
    line = re.sub(r"/\*.*?\*/|\s//.*|\(pass_flags: \w+\)|, 0 \(sampler\)", "", line)
    result = DEFINITION.match(line)
    line = line[result.end():] if result else line
    operation = line.split()[0]
    if operation == "load_const":
        return result[1], operation, re.findall(r"0x\w+|true|false", line)
    line = re.sub(r"(%\d+) \((?:-?(?:\d|inf|nan)|true|false)[^)]*\)", r"\1", line)
    operands = re.findall(r"(?:b\d+: )?%\d+(?:\.[a-z]+)?|\([a-z_]+\)", line)
    # An access is a number in one release and words in another, and so is an interpolation mode.
    indices = [key if key in ("access", "interp_mode") else f"{key}={value or 0}"
               for key, value in re.findall(r"(\w+)=([^,) ]*)", line)]
    return (result and result[1], operation,
            sorted(operands) if operation == "phi" else operands, sorted(indices))


def instructions(text):
    for body in re.findall(r"^impl .*\n((?:.*\n)*?)}", text, re.M):
        for line in map(str.strip, body.splitlines()):
            if not NOT_INSTRUCTION.match(line):
                yield line


def lost_instructions(before, after):
    printed = list(map(facts_of, instructions(after)))
    whole = collections.Counter(map(repr, printed))
    operations = collections.Counter(facts[1] for facts in printed)
    for line in instructions(before):
        if REWRITTEN.search(line.replace("ssa_", "%")):
            counter = operations
            key = facts_of(re.sub(r"^r\d+.*? = |\.sat\b", "", line))[1]
        else:
            counter, key = whole, repr(facts_of(line))
        counter[key] -= 1
        if counter[key] < 0:
            yield line


def check_newest(check):
    files = check.files("dumps/mesa-26.2/*.nir", "pairs/*.nir", "pairs/after/*.nir",
                        "exec/*/*.nir", "piglit/**/*.nir")
    results = check.map(lambda path: check.run("opt-run", "-strict", path),
                        files := check.sample(files, 600))
    check.none(f"26.2: refused, of {len(files)}", [r.stderr for r in results if r.returncode])
    changed = [path for path, r in zip(files, results) if r.stdout != path.read_text()]
    check.none("26.2: not printed back byte for byte", changed)


def check_older(check, release):
    def read_twice(path):
        first = check.run("opt-run", "-strict", path)
        return first, check.run("opt-run", "-strict", stdin=first.stdout)

    files = [path for path in check.sample(check.files(f"dumps/mesa-{release}/*.nir"), 60)
             if check.full or path.stat().st_size < 100000]
    results = dict(zip(files, check.map(read_twice, files)))
    check.none(f"{release}: refused, of {len(files)}",
               [first.stderr for first, _ in results.values() if first.returncode])
    check.none(f"{release}: no fixed point",
               [path for path, (first, second) in results.items() if first.stdout != second.stdout])
    check.none(f"{release}: instructions that lost something",
               [f"{path.name}: {line}" for path, (first, _) in results.items()
                for line in lost_instructions(path.read_text(), first.stdout)])


def count_shaders(text):
    return len(re.findall(r"^shader: MESA_SHADER_", text, re.M))


def check_raw(check):
    with open(check.corpus / "dumps/raw/counts.tsv") as table:
        stated = {row["file"]: int(row["shaders"]) for row in csv.DictReader(table, delimiter="\t")}
    results = {name: check.run("opt-run", check.corpus / "dumps/raw" / name) for name in stated}
    check.none(f"raw logs that do not yield their stated shaders, of {len(stated)}",
               [name for name, r in results.items()
                if r.returncode or count_shaders(r.stdout) != stated[name]])


def check_pasted(check):
    results = {path.name[:2]: check.run("opt-run", path)
               for path in check.files("dumps/pasted/[0-9]*")}
    plain = results["00"].stdout

    def is_right(number, result):
        status, message = PASTED.get(number, (0, ""))
        if result.returncode != status or message not in result.stderr:
            return False
        if number == "08":
            return "%231 = fadd %230, %198\n" in result.stdout
        if number == "07":
            return result.stdout.endswith(plain[plain.index("impl main"):])
        return result.stdout == plain if number < "07" else status or count_shaders(result.stdout)

    check.none(f"pasted inputs without their stated outcome, of {len(results)}",
               [number for number, result in results.items() if not is_right(number, result)])


def check_logs(check):
    def unread(path):
        result = check.run("opt-run", "-disable-verify", path)
        dumps = count_shaders(lzma.decompress(path.read_bytes()).decode())
        return dumps - count_shaders(result.stdout), dumps

    logs = check.sample(check.files("logs/*/*.xz"), 4)
    counts = check.map(unread, logs)
    check.none(f"logs with an unread dump, of {len(logs)} with {sum(n for _, n in counts)} dumps",
               [path for path, (missed, _) in zip(logs, counts) if missed])


def main():
    check = harness.Check(__doc__)
    check_newest(check)
    check_older(check, "24.0")
    check_older(check, "22.3")
    check_raw(check)
    check_pasted(check)
    check_logs(check)
    check.finish()


if __name__ == "__main__":
    main()
