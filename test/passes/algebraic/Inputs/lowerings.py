"""usage: lowerings.py LOWERINGS.rules SHADER

The shader holds every pattern. Under each flag the rules must come to rest, and leave no 32-bit
instruction of an opcode that the flag lowers."""

import collections
import re
import subprocess
import sys

rules, shader = sys.argv[1:]
lowered = collections.defaultdict(set)
with open(rules, encoding="utf-8") as file:
    # A hand-written shader is of the newest release, whose ffma is never split.
    text = re.sub(r".*:may_be_split.*", "", file.read())
    for op, flag in re.findall(r"^[\w-]+: +(\w+).*?\bif (\w+)", text, flags=re.M | re.S):
        lowered[flag].add(op)
assert len(lowered) > 20


def opcodes_after(flags):
    options = ";".join(flags)
    pipeline = f"-pass=algebraic<{options}>,algebraic<late;{options}>"
    text = subprocess.run(["opt-run", pipeline, shader], stdout=subprocess.PIPE, check=True,
                          encoding="utf-8").stdout
    return set(re.findall(r"^ *32(?:x\d+)? +%\w+ = (\w+)", text, flags=re.M))


for flag, ops in lowered.items():
    left = ops & opcodes_after([flag])
    assert not left, f"{flag} leaves {left}"
assert "fdiv" not in opcodes_after(lowered)
