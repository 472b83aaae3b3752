#!/usr/bin/env python3
"""Reads the drivers' logs under -strict. Each dump must be valid, and must print back byte for byte
with no line added. --logs names a folder of other logs, such as those of another release."""

import argparse
import lzma
import pathlib
import re

import harness

START = re.compile(r"^shader: MESA_SHADER_", re.M)
# The name of a pass, which another thread may print into the middle of a dump.
PASS_NAME = re.compile(r"^\w+_\w+\n", re.M)


def dumps_of(text):
    starts = [match.start() for match in START.finditer(text)]
    return [text[start:end] for start, end in zip(starts, starts[1:] + [None])]


def read_back(check, path):
    """The count of dumps, the messages, and the first changed line of each changed dump."""
    data = path.read_bytes()
    text = (lzma.decompress(data) if path.suffix == ".xz" else data).decode()
    result = check.run("opt-run", "-strict", "-j1", path)
    given, printed = dumps_of(PASS_NAME.sub("", text)), dumps_of(result.stdout)
    if result.returncode or result.stderr or len(printed) != len(given):
        return len(given), [f"{path.name}: {result.stderr[:300]}"], []
    if path.match("opengl/buggy/*"):  # The last dump was edited as text, so Mesa did not print it.
        printed.pop()
    changed = []
    for number, (old, new) in enumerate(zip(given, printed), 1):
        if not old.startswith(new):
            pairs = [pair for pair in zip(old.split("\n"), new.split("\n")) if pair[0] != pair[1]]
            changed.append(f"{path.name}, dump {number}: {pairs[:1]}")
    return len(given), [], changed


def main():
    flags = argparse.ArgumentParser(add_help=False)
    flags.add_argument("--logs", type=pathlib.Path)
    check = harness.Check(__doc__, flags)
    logs = (sorted(check.args.logs.glob("*.log*")) if check.args.logs
            else check.sample(check.files("driver-logs/*/*/*.log.xz"), 16))
    counts, refused, changed = zip(*check.map(lambda path: read_back(check, path), logs))
    check.none(f"logs with a message, of {len(logs)}", sum(refused, []))
    check.none(f"dumps not printed back byte for byte, of {sum(counts)}", sum(changed, []))
    check.finish()


if __name__ == "__main__":
    main()
