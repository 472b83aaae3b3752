"""sinks.py BUILD SEED...: each pass of sink.c must be convicted within 200 shaders."""

import json
import subprocess
import sys
import tempfile


def shaders_needed(build, name, seed, folder):
    run = subprocess.run(
        [f"{build}/nir-fuzz", f"-load-pass-plugin={build}/test/triage/sink.so", f"-pass={name}",
         f"-seed={seed}", "-count=200", "-max-findings=1", "-no-reduce", "-j1", "-json", "-o",
         folder], capture_output=True)
    report = json.loads(run.stdout)
    return report["shaders"] if report["status"] == 3 else None


def main(build, *seeds):
    missed = False
    with tempfile.TemporaryDirectory() as folder:
        for kind in ("ssbo", "shared", "deref", "ballot", "ddx", "tex"):
            counts = [shaders_needed(build, f"sink-{kind}", seed, folder) for seed in seeds]
            print(f"sink-{kind}:", *counts, flush=True)
            missed |= None in counts
    return int(missed)


sys.exit(main(*sys.argv[1:]))
