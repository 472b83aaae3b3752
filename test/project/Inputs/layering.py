"""layering.py ROOT: prints each #include that the table of folders does not allow."""

import pathlib
import re
import sys

CORE = {"utils", "ir"}
LIBRARY = CORE | {"parser", "printer", "verifier", "passes", "exec"}
# Besides itself. The checker, in exec, must not lean on the passes that it judges.
MAY_INCLUDE = {
    "utils": set(),
    "ir": {"utils"},
    "parser": CORE,
    "printer": CORE,
    "verifier": CORE,
    "passes": CORE,
    "exec": CORE,
    "triage": LIBRARY,
    "api": LIBRARY | {"nirtext"},
    "tools": LIBRARY | {"triage", "api", "nirtext"},
    "include": {"nirtext"},
    "examples": {"nirtext"},
}
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')


def main(root):
    ours = set(MAY_INCLUDE) | {"nirtext", "test"}
    for folder, allowed in MAY_INCLUDE.items():
        for path in sorted((root / folder).rglob("*")):
            if path.suffix not in (".c", ".h", ".y", ".re", ".inc", ".in"):
                continue
            for number, line in enumerate(path.read_text().splitlines(), 1):
                found = INCLUDE.match(line)
                parts = found[1].split("/") if found else [folder]
                if ".." in parts or parts[0] in ours - allowed - {folder}:
                    print(f"{path.relative_to(root)}:{number}: may not include {found[1]}")


main(pathlib.Path(sys.argv[1]))
