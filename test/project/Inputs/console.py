"""console.py ROOT BUILD SCRATCH PAGE...: runs the ```console blocks of Markdown pages.

A page's commands run in order, in one new folder that has examples/ and build/ in it.
- `$ ` starts a command. It goes on over lines that end in a backslash, and over a here-document.
- `$ cat FILE`, of a file that is not there, makes it from the lines below.
- Other lines are what the command must print, on either stream. Runs of blanks count as one, and
  `...` stands for any text or, alone on a line, for any lines.
- A command with no such lines must succeed, whatever it prints.
"""

import pathlib
import re
import shutil
import subprocess
import sys
import textwrap

BLOCK = re.compile(r"^ *```console\n(.*?)^ *```", re.M | re.S)
COMMAND = re.compile(r"^\$ ([^\n]*<< ?'?(\w+)[^\n]*\n.*?^\2$|(?:\\\n|[^\n])*)\n", re.M | re.S)


def squeezed(text):
    return [" ".join(line.split()) for line in text.splitlines() if line.strip()]


def matches(shown, printed):
    pattern = "".join("(?:.*\n)*" if line == "..." else
                      ".*".join(re.escape(part.strip()) for part in line.split("...")) + "\n"
                      for line in squeezed(shown))
    return re.fullmatch(pattern, "".join(line + "\n" for line in squeezed(printed)))


def holds(command, shown, folder):
    made = re.fullmatch(r"cat ([\w./-]+)", command)
    if made and not (folder / made[1]).exists():
        (folder / made[1]).parent.mkdir(parents=True, exist_ok=True)
        (folder / made[1]).write_text(shown)
        return True
    result = subprocess.run(["bash", "-c", command], cwd=folder, stdin=subprocess.DEVNULL,
                            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                            timeout=300)
    shows = bool(shown.strip())
    if result.returncode in range(5 if shows else 1) and (
            not shows or matches(shown, result.stdout)):
        return True
    print(f"$ {command}\n{shown}---- but it gave status {result.returncode} and:\n{result.stdout}")
    return False


def main(root, build, scratch, *pages):
    failed = 0
    shutil.rmtree(scratch, ignore_errors=True)
    for number, page in enumerate(pages):
        folder = scratch / str(number)
        shutil.copytree(root / "examples", folder / "examples")
        for name, target in {"build": build, "include": root / "include"}.items():
            (folder / name).symlink_to(target)
        for block in BLOCK.findall(page.read_text()):
            pieces = COMMAND.split(textwrap.dedent(block))
            for command, shown in zip(pieces[1::3], pieces[3::3]):
                if not holds(command, shown, folder):
                    print(f"---- in {page}")
                    failed += 1
    return 1 if failed else 0


sys.exit(main(*map(pathlib.Path, sys.argv[1:])))
