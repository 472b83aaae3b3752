"""saved_tests.py BUILD: has every tool save every kind of failure as a test, and runs them all
under lit, from another folder. Each must fail by its fault, and pass once that is fixed."""

import os
import pathlib
import shutil
import subprocess
import sys

build = pathlib.Path(sys.argv[1])
suite = pathlib.Path("elsewhere/suite").resolve()
suite.mkdir(parents=True)
(suite / "lit.cfg.py").write_text("import nirtext_lit\nnirtext_lit.configure(config)\n")
# A folder whose name means something to both the shell and lit.
work = pathlib.Path("it's 100%s %(line)").resolve()
work.mkdir()
HOSTILE = ("shader: MESA_SHADER_COMPUTE\nname: DRY_RUN: touch " + str(suite / "made")
           + "\nlabel: XFAIL: *\n")
(work / "in.nir").write_text(HOSTILE + pathlib.Path("halve.nir").read_text())
os.chdir(work)


def set_faults(present):
    def write(name, text):
        pathlib.Path(name).write_text(text)
        os.chmod(name, 0o755)

    shutil.copy(build / "test/tools" / ("faulty.so" if present else "fixed.so"), "plugin.so")
    write("my.rules", "idiv(a, 2) => ishr(a, 1)\n" if present else "idiv(a, 1) => a\n")
    write("pass.sh", "#!/bin/sh\n" + ("kill -ABRT $$\n" if present else "cat\n"))
    write("oracle.sh", '#!/bin/sh\ngrep -q idiv "$1"\n')


PLUGIN = "-load-pass-plugin=plugin.so"
RULES = "-pass=dce,algebraic<rules=my.rules>"
# The flags that show a fault, and the status by which its test must fail.
FAULTS = {
    "rules": ([RULES], 3),
    "script": ([RULES, "--test=./oracle.sh"], 3),
    "exec": (["-pass=exec<cmd=./pass.sh>"], 2),
    "crash": ([PLUGIN, "-pass=crash"], 2),
    "hang": ([PLUGIN, "-pass=spin", "-timeout=1"], 2),
    "invalid": ([PLUGIN, "-pass=invalid"], 2),
    "unannounced": ([PLUGIN, "-pass=unannounced"], 3),
}
SAVERS = {
    "opt-run": ("rules exec crash hang invalid unannounced",
                ["-check", "in.nir", "-reproducer=out/test.nir"]),
    "nir-bisect": ("rules script exec crash invalid unannounced", ["in.nir", "-o", "out"]),
    "nir-reduce": ("rules script exec crash invalid", ["in.nir", "-o", "out/test.nir"]),
    "nir-fuzz": ("exec crash invalid unannounced", ["-max-findings=1", "-size=40", "-o", "out"]),
}


def run_lit():
    report = subprocess.run(["nir-lit", "-v", "suite"], cwd=suite.parent, capture_output=True,
                            text=True).stdout
    assert not (suite / "made").exists()
    return report


set_faults(True)
expected = {}
for tool, (faults, arguments) in SAVERS.items():
    for fault in faults.split():
        shutil.rmtree("out", ignore_errors=True)
        os.mkdir("out")
        flags, expected[f"{tool}-{fault}.nir"] = FAULTS[fault]
        subprocess.run([tool, *flags, *arguments], stdout=subprocess.DEVNULL)
        [test] = [path for path in pathlib.Path("out").iterdir() if b"RUN: " in
                  path.read_bytes().split(b"\n")[0]]
        shutil.copy(test, suite / f"{tool}-{fault}.nir")

report = run_lit()
for name, status in expected.items():
    details = report.partition(f"TEST 'nirtext :: {name}' FAILED")[2]
    assert details.partition("Exit Code: ")[2].startswith(f"{status}\n"), (name, report)
set_faults(False)
report = run_lit()
assert report.count("PASS: ") == len(expected), report
