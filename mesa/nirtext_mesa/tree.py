"""The user's Mesa: finds or configures its build folder, and asks ninja and meson about it."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from . import Failure

# libnir needs no driver, no window system and no other library.
MINIMAL = """buildtype=plain optimization=0 b_ndebug=false platforms= gallium-drivers=
vulkan-drivers= opengl=false gles1=disabled gles2=disabled glx=disabled egl=disabled gbm=disabled
llvm=disabled zlib=disabled zstd=disabled shader-cache=disabled expat=disabled xmlconfig=disabled
video-codecs= valgrind=disabled libunwind=disabled lmsensors=disabled""".split()
ARCHIVES = re.compile(r"^(src/\S*/lib(?:nir|vtn|compiler|blake3|mesa_util\w*)\.a):", re.M)
# The compiler's flags that decide the layout of structs, or that the linker must see too.
KEPT_FLAGS = ("-I", "-D", "-U", "-std=", "-f", "-m", "-pthread", "--coverage", "-isystem")
DEBIAN_PACKAGES = {"ninja": "ninja-build", "nm": "binutils", "glslangValidator": "glslang-tools"}
# Its progress, and its long commands.
NINJA_NOISE = re.compile(r"^\[\d+/\d+\] | -MD -M[QF] |--start-group")
SHOWN_LINES = 30  # of a failed command's output


def run(command: list[str], folder: Path, doing: str) -> str:
    if not shutil.which(command[0]):
        package = DEBIAN_PACKAGES.get(command[0])
        hint = f" (Debian has it in {package})" if package else ""
        raise Failure(f"cannot {doing}: there is no {command[0]} in PATH{hint}")
    # Mesa's generators are Python, whose caches would land in the user's sources.
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1"}
    done = subprocess.run(
        command,
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
    )
    if done.returncode:
        output = re.sub(r"\x1b\[[0-9;]*[mK]", "", done.stdout + done.stderr).strip()
        said = [line for line in output.splitlines() if not NINJA_NOISE.search(line)]
        lines = said[-SHOWN_LINES:]
        raise Failure("\n".join([f"cannot {doing}; in {folder}, {command[0]} says:", *lines]))
    return done.stdout


def python_for_mesa() -> str:
    for python in filter(None, [shutil.which("python3"), sys.executable, "/usr/bin/python3"]):
        command = [python, "-c", "import mako, yaml, packaging"]
        if shutil.which(python) and not subprocess.run(command, capture_output=True).returncode:
            return python
    raise Failure(
        "cannot configure this Mesa: it needs Python's mako, yaml and packaging "
        "(Debian has them in python3-mako, python3-yaml and python3-packaging)"
    )


def configure(source: Path, build: Path) -> None:
    # Mesa tries each python3.N in turn, and gives up at a version manager's stub for a missing one.
    names = ["python", "python3", *(f"python3.{minor}" for minor in range(6, 30))]
    python, machine = python_for_mesa(), build.with_suffix(".ini")
    machine.write_text("[binaries]\n" + "".join(f"{name} = {python!r}\n" for name in names))
    # What a failed attempt left would be taken for a build.
    shutil.rmtree(build, ignore_errors=True)
    options = [f"--native-file={machine}", "--wrap-mode=nodownload", *(f"-D{o}" for o in MINIMAL)]
    run(["meson", "setup", str(build), str(source), *options], build.parent, "configure this Mesa")
    print(f"nir-mesa: building libnir in {build}; this takes some minutes, once", file=sys.stderr)


class Build:
    def __init__(self, given: Path, own_build: Path) -> None:
        """`own_build` is where a source tree is built."""
        if (given / "build.ninja").is_file():
            self.folder = given
        elif (given / "src/compiler/nir/nir.h").is_file():
            self.folder = own_build
            if not (own_build / "build.ninja").is_file():
                configure(given, own_build)
        else:
            raise Failure(f"{given} is neither a build folder of Mesa nor its source tree")
        self.archives = ARCHIVES.findall(self.ninja("-t", "targets", "all"))
        if not any(archive.endswith("/libnir.a") for archive in self.archives):
            raise Failure(f"{given} is a build folder, but it has no target for Mesa's libnir.a")
        self.commands: list[dict[str, str]] = []

    def ninja(self, *words: str) -> str:
        return run(["ninja", *words], self.folder, "bring this Mesa up to date")

    def update(self, more_archives: list[Path]) -> None:
        """Those of `more_archives` that are in the build folder are built too."""
        inside = [path for path in more_archives if path.is_relative_to(self.folder)]
        self.archives += [str(path.relative_to(self.folder)) for path in inside]
        self.ninja(*self.archives)
        self.commands = json.loads((self.folder / "compile_commands.json").read_text())

    def command_for(self, archive: str) -> dict[str, str] | None:
        """How one of its files is compiled."""
        members = [one for one in self.commands if one["output"].startswith(f"{archive}.p/")]
        return next((one for one in members if one["file"].endswith(".c")), None)

    def nir_folder(self) -> Path:
        files = (one["file"] for one in self.commands if one["file"].endswith("/nir_validate.c"))
        return (self.folder / next(files)).resolve().parent

    def compiler(self) -> tuple[list[str], list[str]]:
        """The C compiler and its flags, with whole paths."""
        archives = sorted(self.archives, key=lambda archive: not archive.endswith("/libnir.a"))
        commands = [shlex.split(one["command"]) for one in map(self.command_for, archives) if one]
        words = commands[0]
        program = words[: next(i for i, word in enumerate(words) if word.startswith("-"))]
        flags = [word for word in words if word.startswith(KEPT_FLAGS)]
        # A driver's headers need its include folders and its macros.
        flags += [word for more in commands[1:] for word in more if word.startswith(("-I", "-D"))]
        if "-DNDEBUG" in flags:
            raise Failure(
                f"{self.folder} is built without assertions, so it would validate nothing; "
                "configure it with -Db_ndebug=false, or give -mesa the source tree"
            )
        whole = (f"-I{self.folder / flag[2:]}" if flag.startswith("-I") else flag for flag in flags)
        return program, list(dict.fromkeys(whole))

    def libraries(self) -> list[str]:
        """What the archives need from the system: those that meson found, if they are used."""
        found = json.loads((self.folder / "meson-info/intro-dependencies.json").read_text())
        words = [word for one in found for word in one.get("link_args", [])]
        # Meson's own programs find a library outside the usual folders by their run path.
        folders = [os.path.dirname(word) for word in words if re.fullmatch(r"/.*\.so[.\d]*", word)]
        folders += [word[2:] for word in words if word.startswith("-L")]
        words += [f"-Wl,-rpath,{folder}" for folder in folders]
        return ["-Wl,--as-needed", *dict.fromkeys(words), "-lstdc++", "-lm", "-ldl"]

    def inputs(self) -> set[Path]:
        """Every file whose change would make ninja do something to the archives."""
        names = set(self.ninja("-t", "inputs", "build.ninja", *self.archives).splitlines())
        objects = [name for name in names if name.endswith(".o")]
        names.update(headers_read(self.ninja("-t", "deps", *objects)))
        return {self.folder / name for name in names | {"build.ninja", *self.archives}}


def headers_read(ninja_deps: str) -> set[str]:
    return {line.strip() for line in ninja_deps.splitlines() if line.startswith("    ")}
