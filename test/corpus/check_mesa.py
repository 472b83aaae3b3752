"""Imports real dumps into real Mesa, and replays the steps of its drivers' logs.

Needs $NIRTEXT_MESA to be Mesa 26.1.6, which made the logs. $NIRTEXT_OTHER_MESAS may list the
folders of other releases, separated by colons, into which corpus/pairs is imported too.
Without --full it takes a sample; with --why it shows a case of each kind of miss.
"""

import collections
import difflib
import lzma
import os
import pathlib
import re
import subprocess
import sys
import tempfile

BUILD, SHARED = map(pathlib.Path, sys.argv[1:3])
FULL, WHY = "--full" in sys.argv, "--why" in sys.argv
LOGS = SHARED / "corpus/driver-logs"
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


def run(shaders, *flags):
    """What opt-run makes of each shader, or else its error."""
    with tempfile.TemporaryDirectory() as folder:
        for i, shader in enumerate(shaders):
            unlabelled = re.sub(r"^label: .*\n", "", shader, flags=re.M)
            pathlib.Path(folder, str(i)).write_text(unlabelled.replace("\n", f"\nlabel: {i}\n", 1))
        command = [BUILD.resolve() / "opt-run", "-j1", *flags, *map(str, range(len(shaders)))]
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
        print(f"{title}: {good} of {self.total} ({good / self.total:.1%})")
        for kind, cases in sorted(self.misses.items(), key=lambda item: -len(item[1])):
            print(f"    {len(cases):4} {kind[:170]}")
            for where, lines in cases[::max(len(cases) // 2, 1)] if WHY else []:
                changes = list(difflib.unified_diff(*lines, n=0, lineterm=""))[3:7] if lines else []
                print(*(f"         {line[:170]}" for line in [where, *changes]), sep="\n")
        return good >= least * self.total


def check_import(logs):
    dumps = {dump: path.name for path in logs for dump in read_log(path)[0]}
    chosen, tally = list(dumps)[::1 if FULL else 5], Tally()
    for dump, result in zip(chosen, run(chosen, "-mesa", "-pass=nir_validate_shader")):
        tally.add("", dumps[dump], result, dump, words)
    return tally.report("distinct dumps that import, validate and print back the same", 0.98)


def check_pairs(mesa):
    paths, tally = sorted((SHARED / "corpus/pairs").glob("*.nir")), Tally()
    shaders = [path.read_text() for path in paths]
    results = run(shaders, f"-mesa={mesa}", "-pass=nir_validate_shader")
    for path, result in zip(paths, results):
        tally.add("", path.name, result, "", lambda text: None)
    return tally.report(f"corpus/pairs that import into {pathlib.Path(mesa).name}", 1)


def check_replay(driver, logs, plain_passes):
    by_pass, tally = collections.defaultdict(dict), Tally()
    for path in logs:
        for step in read_log(path)[1]:
            if step.name in plain_passes:
                by_pass[step.name][step.before, step.after] = step
    for name, unique in by_pass.items():
        steps = list(unique.values())
        flags = ["-mesa", f"-mesa-options={driver}", f"-pass={name}"]
        for step, result in zip(steps, run([step.before for step in steps], *flags)):
            tally.add(f"{name}: ", step.where, result, step.after, code)
    return tally.report(f"steps of {driver} that replay to the next dump", 0.95)


def main():
    if not os.environ.get("NIRTEXT_MESA"):
        print("skipped: NIRTEXT_MESA is not set")
        return 0
    listing = subprocess.run([BUILD / "opt-run", "-mesa", "-print-passes"], text=True,
                             capture_output=True, check=True).stdout
    print(len(re.findall(r"^nir_\w+\s+Mesa's", listing, re.M)), "passes can be called")
    plain = set(re.findall(r"^(nir_\w+)\s+Mesa's\n(?! )", listing, re.M))
    logs = sorted(LOGS.glob("*/*/*.log.xz")) if FULL else sorted(LOGS.glob("*/clean/*.log.xz"))[::4]
    mesas = [os.environ["NIRTEXT_MESA"], *os.environ.get("NIRTEXT_OTHER_MESAS", "").split(":")]
    results = [check_import(logs), *map(check_pairs, filter(None, mesas))]
    for driver in ("lavapipe", "radv"):
        logs = sorted(LOGS.glob(f"vulkan/clean/{driver}-*.log.xz"))[::1 if FULL else 3]
        results.append(check_replay(driver, logs, plain))
    return not all(results)


sys.exit(main())
