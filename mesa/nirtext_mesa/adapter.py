"""Compiles the adapter, in its folder of the cache, against a build that is up to date."""

import os
import re
import shlex
import sys
from pathlib import Path

from . import tables
from .declarations import Declarations
from .passes import Finder
from .tree import Build, headers_read, run

DECLARES_PASS = re.compile(r"^(?:bool|void)\s+nir_\w+\(\s*(?:struct )?nir_shader \*", re.M)
BUILD_FILE = """\
rule compile
  command = {compiler} {flags} $own_flags -iquote . -MD -MF $out.d -c $in -o $out
  depfile = $out.d
  deps = gcc
rule link
  command = {compiler} {link_flags} -o $out.new $in {libraries} && mv $out.new $out
# A function that this Mesa has changed must stop the build, and not crash the adapter.
own_flags = -O1 -Werror=implicit-function-declaration -Werror=incompatible-pointer-types
"""


def for_ninja(words: list[str]) -> str:
    return shlex.join(words).replace("$", "$$")


def as_target(path: Path) -> str:
    return re.sub(r"[$ :]", r"$\g<0>", str(path))


class Adapter:
    def __init__(self, build: Build, folder: Path, sources: dict[str, str], extras: list[Path]):
        """`sources` are the adapter's, by name, and `extras` the user's -mesa-extend files."""
        self.build, self.folder, self.sources, self.extras = build, folder, sources, extras
        self.compiler, self.flags = build.compiler()
        linked = [path for path in extras if path.suffix not in (".c", ".h")]
        self.archives = list(dict.fromkeys(linked + [build.folder / a for a in build.archives]))
        self.nir = build.nir_folder()
        self.source = self.nir.parents[2]

    def update(self) -> set[Path]:
        """Returns the files that it is made from."""
        for name, text in self.sources.items():
            self.write(name, text)
        self.write_tables()
        self.write_build_file()
        run(["ninja", "-k0"], self.folder, "compile the adapter")
        run([f"{self.folder}/adapter", "locate-options"], self.folder, "start the adapter")
        read = headers_read(run(["ninja", "-t", "deps"], self.folder, "compile the adapter"))
        made = ["adapter", "catalog.tsv", "ops.tsv"]
        return {self.folder / name for name in [*read, *made]} | {*self.extras, *self.archives}

    def write(self, name: str, text: str) -> None:
        """Only if it changes, and then at once, since other commands may be reading it."""
        path = self.folder / name
        if path.is_file() and path.read_text() == text:
            return
        path.parent.mkdir(exist_ok=True)
        path.with_suffix(".new").write_text(text)
        path.with_suffix(".new").replace(path)

    def scan(self, name: str, includes: list[str]) -> Declarations:
        self.write(name, "".join(f'#include "{i}"\n' for i in includes))
        command = [*self.compiler, *self.flags, "-w", "-iquote", ".", "-E", "-P", name]
        return Declarations(run(command, self.folder, "read Mesa's headers"))

    def symbols(self) -> set[str]:
        command = ["nm", "-g", "--defined-only", "-P", *map(str, self.archives)]
        listing = run(command, self.folder, "list Mesa's functions")
        return set(re.findall(r"^(\w+) [TW] ", listing, re.M))

    def write_tables(self) -> None:
        text = "".join(self.sources.values())
        headers = sorted(self.nir.glob("nir_*.h"))
        includes = ["nir.h", *(h.name for h in headers if DECLARES_PASS.search(h.read_text()))]
        # The stand-ins test for features, so Mesa's headers are read once without them.
        core = self.scan("core.h", [*includes, "spirv/nir_spirv.h"])
        features = tables.find_features(core, text)
        self.write("mesa_features.h", tables.feature_macros(features))
        stand_ins = [name for name in self.sources if name.startswith("stand_ins/")]
        user = [path for path in self.extras if path.suffix in (".c", ".h")]
        includes = ["core.h", "mesa_features.h", *stand_ins, *map(str, user)]
        declared = self.scan("scanned.h", includes)
        finder = Finder(declared, self.symbols(), set(core.functions))
        writer = tables.Writer(declared, finder.passes(), finder.compiler_options())
        printer = (self.nir / "nir_print.c").read_text()
        callbacks = [self.sources[name] for name in stand_ins] + [p.read_text() for p in user]
        callbacks = [tables.for_export(source, features) for source in callbacks]
        builders = (self.build.folder / "src/compiler/nir/nir_builder_opcodes.h").read_text()
        builders += (self.nir / "nir_builder.h").read_text()
        self.write("tables.c", writer.tables(text, printer, builders, callbacks))
        op_tables = [str(Path(sys.argv[0]).resolve().with_name("nir-op-tables")), str(self.source)]
        self.write("ops.tsv", run(op_tables, self.folder, "read its operations"))
        version = (self.source / "VERSION").read_text().strip()
        self.write("catalog.tsv", writer.catalog(version, str(self.source)))

    def write_build_file(self) -> None:
        archives = ["-Wl,--start-group", *map(str, self.archives), "-Wl,--end-group"]
        link_flags = [flag for flag in self.flags if not flag.startswith(("-I", "-D", "-fPI"))]
        # Without relocations the program starts in half the time.
        link_flags += ["-no-pie", "-Wl,--gc-sections", *extra_link_flags()]
        lines = [
            BUILD_FILE.format(
                compiler=for_ninja(self.compiler),
                flags=for_ninja([*self.flags, "-ffunction-sections"]),
                link_flags=for_ninja(link_flags),
                libraries=for_ninja(archives + self.build.libraries()),
            )
        ]
        # The stand-ins are part of tables.c.
        own = [name for name in self.sources if not name.startswith("stand_ins/")]
        units = [name.removesuffix(".c") for name in own if name.endswith(".c")]
        lines += [f"build {unit}.o: compile {unit}.c" for unit in units]
        lines.append("build tables.o: compile tables.c\n  own_flags = -O0")
        objects = " ".join(f"{unit}.o" for unit in [*units, "tables"])
        lines.append(f"build adapter: link {objects} | {' '.join(map(as_target, self.archives))}")
        self.write("build.ninja", "\n".join(lines) + "\n")


def extra_link_flags() -> list[str]:
    return shlex.split(os.environ.get("NIRTEXT_MESA_LDFLAGS", ""))
