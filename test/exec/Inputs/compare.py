"""usage: compare.py FILE FOLDER

Gives nir-check each pair of shaders in FILE. A pair is written as a diff, under a heading that
names the cause which nir-check must give, or `same`, and any flags:

    === value -driver: what the case shows
    -   32 %y = iadd %x, %x
    +   32 %y = imul %x, %x

`=== frame:` starts a text whose line `...` stands for each later case that has no `impl`. Where a
difference comes with an `expect` line, nir-run must pass its script on the first shader and fail it
on the second. Each heading and what nir-check said are printed, for FileCheck.
"""

import json
import pathlib
import re
import subprocess
import sys

STATUS = {"same": 0, "differs": 3, "inconclusive": 4}


def run(*command):
    return subprocess.run(command, capture_output=True, text=True, timeout=300)


def side(text, other):
    return re.sub(r"^[-+]", " ", re.sub(rf"^[{other}].*\n", "", text, flags=re.M), flags=re.M)


def fault(folder, text, cause, flags):
    before, after, script = (folder / name for name in ("before.nir", "after.nir", "input.test"))
    before.write_text(side(text, "+"))
    after.write_text(side(text, "-"))
    said = run("nir-check", "-solver=none", *flags, before, after)
    print(said.stdout, end="")
    if not said.stdout:
        return said.stderr
    result = json.loads(run("nir-check", "-solver=none", "-json", *flags, "-o", script,
                            before, after).stdout)
    if result["cause"] != cause.replace("same", "none"):
        return f"the cause is {result['cause']}\n{said.stdout}"
    if said.returncode != STATUS[result["verdict"]]:
        return f"the status is {said.returncode}"
    if "\nexpect " in result["script"] and "# The interface changed" not in result["script"]:
        replays = [run("nir-run", shader, script) for shader in (before, after)]
        if [replay.returncode for replay in replays] != [0, 3]:
            return f"the script does not tell them apart\n{said.stdout}{replays}"
    return None


def main(path, folder):
    folder.mkdir(parents=True, exist_ok=True)
    pieces = re.split(r"^=== (.*)\n", path.read_text(), flags=re.M)
    frame, failed = "", False
    for heading, text in zip(pieces[1::2], pieces[2::2]):
        cause, *flags = heading.partition(":")[0].split()
        if cause == "frame":
            frame = text
            continue
        print(heading)
        whole = text if "impl " in text else frame.replace("...\n", text)
        found = fault(folder, whole, cause, flags)
        if found:
            print(f"{path}: {heading}: {found}", file=sys.stderr)
            failed = True
    return failed or len(pieces) == 1


sys.exit(main(*map(pathlib.Path, sys.argv[1:])))
