"""cases.py BUILD FILE: gives each pair in FILE to the prover, and checks what it says.

A case starts with `=== proved: TITLE` or `=== open (WORDS): TITLE`, where WORDS are part of the
reason. Its lines are those of `main`, after a few values that all cases have. One that starts with
`-` is only in the first shader, and one with `+` only in the second. A `^` puts it above `main`.
"""

import pathlib
import re
import subprocess
import sys
import tempfile

START = """impl main {
    32 %0 = load_const (0)
    32 %1 = load_const (1)
    32 %4 = load_const (4)
    32 %x = @load_ssbo (%0, %0)
    32 %y = @load_ssbo (%0, %4)
    1 %c = ult %x, %y
"""


def shader(lines, own, other):
    lines = [line.removeprefix(own) for line in lines if not line.startswith(other)]
    return ("".join(line[1:] + "\n" for line in lines if line.startswith("^")) + START
            + "".join(line + "\n" for line in lines if not line.startswith("^")) + "}\n")


def main(build, path):
    cases = re.findall(r"^=== (proved|open)(?: \((.*?)\))?: (.*)\n((?:(?!===).*\n)*)",
                       pathlib.Path(path).read_text(), re.M)
    failed = not cases
    with tempfile.TemporaryDirectory() as folder:
        files = [pathlib.Path(folder, name) for name in ("before.nir", "after.nir")]
        for expected, words, title, body in cases:
            files[0].write_text(shader(body.splitlines(), "-", "+"))
            files[1].write_text(shader(body.splitlines(), "+", "-"))
            run = subprocess.run([f"{build}/test/prove/shaders/prove-alone", *files],
                                 capture_output=True, text=True)
            if run.returncode != (0 if expected == "proved" else 4) or words not in run.stdout:
                print(f"{title}: not {expected}: {run.stdout}{run.stderr}")
                failed = True
    sys.exit(failed)


main(*sys.argv[1:])
