#!/usr/bin/env python3
"""mesa_coverage.py BUILD FOLDER FLAG...: the lines of Mesa's passes that a campaign reaches.

$NIRTEXT_MESA names a build of Mesa. Its nir_opt_*.c are compiled again with --coverage, into
FOLDER, and linked into an adapter of their own. The flags are those of nir-fuzz. Each file is left
in FOLDER as a .gcov, with its counts.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

# They need several shaders or functions, ray queries, or one driver's back end.
NOT_COMMON = {"call", "load_skip_helpers", "ray_queries", "varyings"}
ANALYSES = ["nir_loop_analyze", "nir_range_analysis"]
COLUMNS = 3


def compile_files(mesa: Path, folder: Path) -> dict[str, Path]:
    objects = {}
    for entry in json.loads((mesa / "compile_commands.json").read_text()):
        source = Path(entry["directory"], entry["file"]).resolve()
        is_pass = source.stem.startswith("nir_opt_") and mesa not in source.parents
        if source.stem[len("nir_opt_"):] in NOT_COMMON or not (is_pass or source.stem in ANALYSES):
            continue
        target = objects[source.stem] = folder / f"{source.stem}.o"
        if not target.exists() or target.stat().st_mtime < source.stat().st_mtime:
            flags = [w for w in shlex.split(entry["command"]) if w.startswith(("-I", "-D", "-std"))]
            command = ["gcc", "-O0", "-w", "--coverage", *flags, "-c", source, "-o", target]
            subprocess.run(command, cwd=entry["directory"], check=True)
    return dict(sorted(objects.items()))


def count_lines(target: Path) -> tuple[int, int]:
    """Those that were reached, and all. Inline functions of headers do not count."""
    text = subprocess.check_output(["gcov", "--stdout", target], stderr=subprocess.DEVNULL).decode()
    parts = re.split(r"^ +-: +0:Source:", text, flags=re.M)
    own = next(part for part in parts if part.partition("\n")[0].endswith(f"/{target.stem}.c"))
    target.with_suffix(".gcov").write_text(own)
    counts = re.findall(r"^ *(#####|\d+)\*?: *\d+:", own, re.M)
    return len(counts) - counts.count("#####"), len(counts)


def main() -> None:
    build, folder = Path(sys.argv[1]), Path(sys.argv[2]).resolve()
    folder.mkdir(exist_ok=True)
    objects = compile_files(Path(os.environ["NIRTEXT_MESA"]).resolve(), folder)
    for counts in folder.glob("*.gcda"):
        counts.unlink()
    # Objects come before Mesa's archives on the linker's line, and so take the place of theirs.
    os.environ["NIRTEXT_MESA_LDFLAGS"] = shlex.join(["--coverage", *map(str, objects.values())])
    command = [str(build / "nir-fuzz"), "-mesa", f"-o={folder}/findings", *sys.argv[3:]]
    if subprocess.run(command, stdout=sys.stderr).returncode == 1:
        sys.exit(1)
    lines = {name: count_lines(target) for name, target in objects.items()}
    analyses = {name: lines.pop(name) for name in ANALYSES}
    cells = [f" {name[len('nir_opt_'):]} | {total:,} | {reached / total:.0%} |"
             for name, (reached, total) in lines.items()]
    rows = -(-len(cells) // COLUMNS)
    print("|" + " `nir_opt_*.c` | Lines | Reached |" * COLUMNS + "\n|" + "---|--:|--:|" * COLUMNS)
    for row in range(rows):
        print("|" + "".join(cells[row::rows]))
    print()
    together = sum(pair[0] for pair in lines.values()), sum(pair[1] for pair in lines.values())
    for name, (reached, total) in {"All of these": together, **analyses}.items():
        print(f"{name}: {reached / total:.1%} of {total:,} lines")


main()
