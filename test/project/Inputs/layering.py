"""layering.py ROOT: prints each #include that the table of folders does not allow."""

import pathlib
import re
import sys

CORE = {"utils", "ir"}
TEXT = CORE | {"parser", "printer", "verifier"}
LIBRARY = TEXT | {"rules", "passes", "exec", "check", "prove", "triage/harness"}
# A file goes by the longest of these that holds it, and may also include that folder. The checker
# must not lean on the passes that it judges, and formulas know nothing of what they are about.
MAY_INCLUDE = {
    "utils": set(),
    "ir": {"utils"},
    "parser": CORE,
    "printer": CORE,
    "verifier": CORE,
    "rules": CORE,
    "passes": CORE | {"rules"},
    "exec": CORE | {"exec/env", "exec/decode", "exec/machine", "exec/script"},
    "exec/env": CORE,
    "exec/models": CORE | {"parser"},
    "exec/machine": CORE | {"exec/env", "exec/decode/program.h"},
    "exec/decode": CORE | {"exec/env", "exec/machine", "exec/models"},
    "exec/script": CORE | {"exec"},
    "check": CORE | {"exec"},
    "check/explain": CORE | {"exec", "check", "printer"},
    "prove": CORE | {"rules"},
    "prove/smt": CORE,
    "triage/harness": LIBRARY,
    "triage/bisect": LIBRARY,
    "triage/reduce": LIBRARY,
    "triage/generate": LIBRARY | {"triage/reduce", "mesa/client"},
    "mesa/client": LIBRARY,
    "mesa/adapter": set(),
    "triage/opt": LIBRARY | {"mesa/client"},
    "triage/report": LIBRARY,
    "api": LIBRARY | {"nirtext"},
    "tools": LIBRARY | {"triage", "mesa/client", "api", "nirtext"},
    "include": {"nirtext"},
    "examples": {"nirtext"},
}
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')


def holds(folder, path):
    return f"{path}/".startswith(f"{folder}/")


def main(root):
    ours = {folder.split("/")[0] for folder in MAY_INCLUDE}
    for path in sorted(path for top in ours for path in (root / top).rglob("*")):
        if path.suffix not in (".c", ".h", ".y", ".re", ".inc", ".in"):
            continue
        name = path.relative_to(root)
        home = max((folder for folder in MAY_INCLUDE if holds(folder, name)), key=len, default=None)
        if not home:
            print(f"{name}: is in no folder of the table")
            continue
        for number, line in enumerate(path.read_text().splitlines(), 1):
            found = INCLUDE.match(line)
            if not found or found[1].split("/")[0] not in ours | {"nirtext", "test", ".."}:
                continue
            if not any(holds(folder, found[1]) for folder in MAY_INCLUDE[home] | {home}):
                print(f"{name}:{number}: may not include {found[1]}")


main(pathlib.Path(sys.argv[1]))
