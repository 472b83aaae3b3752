#!/usr/bin/env python3
"""Imports real dumps into real Mesa, replays its drivers' steps, and compiles exported gtests.

$NIRTEXT_MESA must be a build of Mesa 26.1.6, which made the logs. $NIRTEXT_OTHER_MESAS may list
builds of other releases, separated by colons, into which corpus/pairs is imported too."""

import argparse
import collections
import difflib
import lzma
import os
import pathlib
import re
import subprocess
import sys
import tempfile

import harness

flags = argparse.ArgumentParser(add_help=False)
flags.add_argument("--why", action="store_true", help="show a case of each kind of miss")
flags.add_argument("--only", choices=["import", "replay", "gtest"])
check = harness.Check(__doc__, flags)
MESA = os.environ.get("NIRTEXT_MESA")
GTESTS = pathlib.Path(__file__).parents[1] / "mesa/Inputs/gtests.py"
DUMP = re.compile(r"^shader: MESA_SHADER.*\n(?:(?:[a-z_0-9 ]+: |Unhandled |decl_var ).*\n)*"
                  r"(?:decl_function .*\n(?:\nimpl (?s:.*?)\n}\n\n)?)+", re.M)
MARKS = re.compile(r"^( *)(?:con|div) ", re.M)
Step = collections.namedtuple("Step", "where name before after")


def read_log(path):
    """Its dumps, and its steps. A pass that runs others starts from the dump above its name."""
    text = lzma.open(path, "rt", errors="replace").read()
    dumps, steps, started, at = [], [], {}, 0
    for found in DUMP.finditer(text):
        names = text[at:found.start()].splitlines()
        started.update((name, len(dumps)) for name in names)
        name, at = (names or [""])[-1].removesuffix(" (finished)"), found.end()
        key = re.findall(r"^(?:shader|source_blake3|name): .*", found[0][:400], re.M)
        earlier = [dump for other, dump in dumps[:started.get(name, 0)] if other == key]
        dumps.append((key, found[0]))
        if earlier:
            steps.append(Step(f"{path.name}, dump {len(dumps)}", name, earlier[-1], found[0]))
    return [dump for _, dump in dumps], steps


def run(shaders, *options):
    """What opt-run makes of each shader, or else its error."""
    with tempfile.TemporaryDirectory() as folder:
        for i, shader in enumerate(shaders):
            unlabelled = re.sub(r"^label: .*\n", "", shader, flags=re.M)
            pathlib.Path(folder, str(i)).write_text(unlabelled.replace("\n", f"\nlabel: {i}\n", 1))
        names = map(str, range(len(shaders)))
        command = [check.build / "opt-run", f"-j{check.jobs}", *options, *names]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    results = dict(re.findall(r"^(\d+):[\d:]* (error: .*)", done.stderr, re.M)[::-1])
    for shader in re.split(r"^(?=shader: )", done.stdout, flags=re.M)[1:]:
        label = re.search(r"^label: (\d+)\n", shader, re.M)
        results[label[1]] = shader.replace(label[0], "")
    return [results.get(str(i), f"error: {done.stderr[:200]}") for i in range(len(shaders))]


def words(text):
    return [line.split() for line in text.splitlines() if line and not line.startswith("label: ")]


def code(text):
    """Variables and functions. Whether divergence is still known is metadata of the driver's."""
    return words(MARKS.sub(r"\1", text[text.index("\ndecl_"):]))


class Tally:
    def __init__(self):
        self.total, self.misses = 0, collections.defaultdict(list)

    def add(self, kind, where, got, wanted, form):
        self.total += 1
        if got.startswith("error: "):
            self.misses[f"{kind}{got}"].append((where, []))
        elif form(got) != form(wanted):
            lines = [[" ".join(line) for line in form(text)] for text in (wanted, got)]
            self.misses[f"{kind}differs"].append((where, lines))

    def report(self, title, least):
        good = self.total - sum(map(len, self.misses.values()))
        check.at_least(f"{title}, of {self.total}", good, least * self.total)
        for kind, cases in sorted(self.misses.items(), key=lambda item: -len(item[1])):
            check.note(f"{len(cases):4} {kind[:170]}")
            for where, lines in cases[::len(cases) // 2 + 1] if check.args.why else []:
                changes = list(difflib.unified_diff(*lines, n=0, lineterm=""))[3:7] if lines else []
                check.note("\n".join(f"       {line[:170]}" for line in [where, *changes]))


def distinct_dumps(logs):
    return {dump: path.name for path in logs for dump in read_log(path)[0]}


def check_import():
    dumps = distinct_dumps(check.sample(check.files("driver-logs/*/*/*.log.xz"), 32))
    chosen, tally = check.sample(list(dumps), 500), Tally()
    for dump, result in zip(chosen, run(chosen, "-mesa", "-pass=nir_validate_shader")):
        tally.add("", dumps[dump], result, dump, words)
    tally.report("distinct dumps that import, validate and print back the same", 0.98)


def check_pairs(mesa):
    paths, tally = check.files("pairs/*.nir"), Tally()
    shaders = [path.read_text() for path in paths]
    results = run(shaders, f"-mesa={mesa}", "-pass=nir_validate_shader")
    for path, result in zip(paths, results):
        tally.add("", path.name, result, "", lambda text: None)
    tally.report(f"corpus/pairs that import into {pathlib.Path(mesa).name}", 1)


def check_replay(driver, plain_passes):
    by_pass, tally = collections.defaultdict(dict), Tally()
    for path in check.sample(check.files(f"driver-logs/vulkan/clean/{driver}-*.log.xz"), 4):
        for step in read_log(path)[1]:
            if step.name in plain_passes:
                by_pass[step.name][step.before, step.after] = step
    for name, unique in by_pass.items():
        steps = list(unique.values())
        command = ["-mesa", f"-mesa-options={driver}", f"-pass={name}"]
        for step, result in zip(steps, run([step.before for step in steps], *command)):
            tally.add(f"{name}: ", step.where, result, step.after, code)
    tally.report(f"steps of {driver} that replay to the next dump", 0.95)


def check_gtests():
    """A test without a pass expects the shader that it builds to print as the dump did."""
    dumps = distinct_dumps(check.files("driver-logs/*/clean/*.log.xz")[::5 if check.full else 29])
    modest = [dump for dump in dumps if 20 < dump.count("\n") < 600 and "UNKNOWN" not in dump]
    count, files, unlike = 100 if check.full else 8, [], []
    for number in range(count):
        dump = modest[number * len(modest) // count]
        text = check.run("opt-run", "-mesa", "-emit=gtest", stdin=dump).stdout
        files.append(check.scratch / f"{number}.cpp")
        files[-1].write_text(text)
        reference = re.search(r'NIR_REFERENCE_SHADER\(R"\((.*)\)"', text, re.S)
        if not reference or words(reference[1].rstrip()) != words(MARKS.sub(r"\1", dump)):
            unlike.append(dumps[dump])
    check.none("gtests that expect another shader than their dump", unlike)
    command = [GTESTS, check.build / "nir-mesa", MESA, check.scratch, *files]
    done = check.run(sys.executable, *command, timeout=900)
    passed = re.search(r"PASSED  \] (\d+)", done.stdout)
    check.at_least("gtests that compile and rebuild it", int(passed[1]) if passed else 0, count)
    if done.returncode:
        check.note(done.stderr[:3000] + done.stdout[-6000:])


def main():
    listing = check.run("opt-run", "-mesa", "-print-passes").stdout
    check.at_least("passes to call", len(re.findall(r"^nir_\w+\s+Mesa's", listing, re.M)), 230)
    if check.args.only in (None, "import"):
        check_import()
        for mesa in filter(None, [MESA, *os.environ.get("NIRTEXT_OTHER_MESAS", "").split(":")]):
            check_pairs(mesa)
    for driver in ("lavapipe", "radv") if check.args.only in (None, "replay") else ():
        check_replay(driver, set(re.findall(r"^(nir_\w+)\s+Mesa's\n(?! )", listing, re.M)))
    if check.args.only == "gtest" or check.full and not check.args.only:
        check_gtests()


if MESA and check.run("nir-mesa", "version", MESA, timeout=900).stdout.startswith("26.1."):
    main()
else:
    print("ok 1 # SKIP NIRTEXT_MESA is no Mesa 26.1")
    sys.exit()
check.finish()
