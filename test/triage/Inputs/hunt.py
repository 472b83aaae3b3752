"""hunt.py BUILD [FAULT...]: finds, names and reduces planted faults; all of them by default."""

import json
import pathlib
import re
import subprocess
import sys
import tempfile
import time

MOST_INSTRUCTIONS = 25
MOST_SHADERS = 60000  # written-memory shows in about one shader of 24,000


def report_of(*command):
    run = subprocess.run([str(word) for word in command] + ["-json"], capture_output=True)
    return json.loads(run.stdout)


def hunt(build, fault, folder):
    flags = [f"-load-pass-plugin={build}/test/triage/planted.so", f"-pass=bad-{fault}",
             "-timeout=1"]
    start = time.monotonic()
    campaign = report_of(build / "nir-fuzz", *flags, f"-count={MOST_SHADERS}", "-max-findings=1",
                         "-o", folder)
    seconds = time.monotonic() - start
    if not campaign["findings"]:
        return False, "not found"
    finding = campaign["findings"][0]
    named = report_of(build / "nir-bisect", *flags, finding["file"])["first_bad"] or {}
    passed = (finding["instructions"] <= MOST_INSTRUCTIONS and named.get("rule")
              and named["verdict"] == finding["verdict"])
    return passed, (f"{finding['verdict']} in shader {campaign['shaders']}, {seconds:.1f} s, "
                    f"{finding['instructions']} instructions, at '{named.get('rule')}'")


def main(build, *faults):
    header = pathlib.Path(__file__).parents[1] / "planted/planted.h"
    failed = 0
    with tempfile.TemporaryDirectory() as folder:
        faults = faults or re.findall(r'^ +X\(\w+, "([\w-]+)"', header.read_text(), re.M)
        for number, fault in enumerate(faults, 1):
            passed, story = hunt(pathlib.Path(build), fault, folder)
            print("ok" if passed else "not ok", number, f"- {fault}: {story}", flush=True)
            failed += not passed
    return 1 if failed else 0


sys.exit(main(*sys.argv[1:]))
