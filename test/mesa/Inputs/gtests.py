"""gtests.py NIR_MESA MESA FOLDER FILE.cpp...: compiles exported tests as Mesa would, and runs them.

They are compiled as one file, because Mesa's and gtest's headers take seconds each time.
"""

import json
import pathlib
import re
import shlex
import shutil
import subprocess
import sys

build, folder, *tests = (pathlib.Path(word).resolve() for word in sys.argv[2:])
if not (build / "build.ninja").exists():
    adapter = subprocess.check_output([sys.argv[1], "build", build], text=True)
    build = pathlib.Path(adapter.strip()).with_name("libnir")
entry = next(one for one in json.loads((build / "compile_commands.json").read_text())
             if one["file"].endswith("/nir_validate.c"))
nir = (build / entry["file"]).resolve().parent
gtest = nir.parents[1] / "gtest"
flags = [word for word in shlex.split(entry["command"]) if word.startswith(("-I", "-D"))]
flags += ["-std=c++17", f"-I{nir}/tests", "-isystem", f"{gtest}/include", f"-I{gtest}"]
compiler = [*filter(shutil.which, ["ccache"]), "c++"]

folder.mkdir(parents=True, exist_ok=True)
parts = ['#include "nir_test.h"\n']
for number, test in enumerate(tests):
    # Two files may well have the same fixture.
    text = re.sub(r"\b(nir_\w+_test)\b(?![.\"])", rf"\1_{number}", test.read_text())
    parts.append(f'namespace file{number} {{\n#line 1 "{test}"\n{text}}}\n')
(folder / "all.cpp").write_text("".join(parts))
objects = []
for source in (gtest / "src/gtest-all.cc", gtest / "src/gtest_main.cc", folder / "all.cpp"):
    objects.append(folder / f"{source.stem}.o")
    strict = ["-Wall", "-Werror", "-Wno-unused-function"] if source.parent == folder else []
    subprocess.run([*compiler, *flags, *strict, "-c", source, "-o", objects[-1]], cwd=build,
                   check=True)
archives = [path for name in ("nir", "compiler", "blake3", "mesa_util*")
            for path in build.glob(f"src/**/lib{name}.a")]
subprocess.run(["c++", "-pthread", *objects, "-Wl,--start-group", *archives, "-Wl,--end-group",
                "-o", folder / "tests"], check=True)
sys.exit(subprocess.run([folder / "tests", "--gtest_brief=1"]).returncode)
