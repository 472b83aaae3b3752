"""Runs a test's RUN lines with a stand-in for FileCheck, which keeps what it is given."""

import argparse
import contextlib
import glob
import os
import re
import signal
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator, Optional

TIME_LIMIT = 600
OUTPUT_LIMIT_MIB = 256
ERRORS_SHOWN = 1 << 16
STAND_IN = """#!/bin/sh
n=0
while ! mkdir "$NIR_CAPTURES/$n" 2>/dev/null; do n=$((n + 1)); done
printf '%s\\0' "$@" > "$NIR_CAPTURES/$n/arguments"
cat > "$NIR_CAPTURES/$n/input"
"""


class Failure(Exception):
    def __init__(self, message: str, line: int = 0) -> None:
        super().__init__(message)
        self.line = line


@dataclass
class Run:
    line: int
    prefixes: list[str]
    output: list[str]
    full_lines: bool


def run_lines(lines: list[str]) -> Iterator[tuple[int, str]]:
    first, command = 0, ""
    for number, line in enumerate(lines, 1):
        found = re.search(r"RUN:(.*)", line)
        if not found and re.search(r"END\.\s*$", line):
            break
        if found:
            first, command = first if command else number, command + found[1].strip()
            if command.endswith("\\"):
                command = command[:-1] + " "
            else:
                yield first, command
                command = ""
    if command:
        raise Failure("the last RUN line ends in a backslash", first)


def read_text(path: Path) -> str:
    return path.read_bytes().decode("utf-8", "surrogateescape")


def read_capture(folder: Path, line: int, test: Path) -> Optional[Run]:
    """None if this FileCheck takes its checks from another file."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--check-prefix", "-check-prefix", "--check-prefixes", "-check-prefixes",
                        action="append", default=[])
    parser.add_argument("--input-file", "-input-file", default=folder / "input")
    parser.add_argument("--match-full-lines", "-match-full-lines", action="store_true")
    flags, others = parser.parse_known_args(read_text(folder / "arguments").split("\0"))
    if str(test) not in others:
        return None
    prefixes = [prefix for given in flags.check_prefix for prefix in given.split(",")]
    output = read_text(test.parent / flags.input_file).split("\n")
    return Run(line, list(dict.fromkeys(prefixes)) or ["CHECK"], output, flags.match_full_lines)


def end_group(child: "subprocess.Popen[bytes]") -> None:
    """SIGTERM comes first, so that our own tools can end their children."""
    with contextlib.suppress(ProcessLookupError):
        os.killpg(child.pid, signal.SIGTERM)
        with contextlib.suppress(subprocess.TimeoutExpired):
            child.wait(1)
        os.killpg(child.pid, signal.SIGKILL)


def run_command(line: int, command: str, folder: Path, environment: dict[str, str]) -> None:
    # The shell's limit is in KiB, and covers the captures and standard error alike.
    limited = f"ulimit -f {OUTPUT_LIMIT_MIB << 10}; {command}"
    with tempfile.TemporaryFile() as errors, subprocess.Popen(
            ["bash", "-o", "pipefail", "-c", limited], cwd=folder, env=environment,
            stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=errors,
            start_new_session=True) as child:
        try:
            status = child.wait(TIME_LIMIT)
        except subprocess.TimeoutExpired:
            raise Failure(f"the RUN line took more than {TIME_LIMIT} seconds", line) from None
        finally:
            if child.returncode is None:
                end_group(child)
        if status in (-signal.SIGXFSZ, 128 + signal.SIGXFSZ):
            raise Failure(f"the RUN line wrote more than {OUTPUT_LIMIT_MIB} MiB", line)
        if status:
            errors.seek(max(errors.tell() - ERRORS_SHOWN, 0))
            raise Failure(f"the RUN line ended with status {status}\n"
                          + errors.read().decode(errors="replace").rstrip(), line)


def execute(test: Path, lines: list[str], options: argparse.Namespace) -> list[Run]:
    runs, tools = [], str(options.tools.resolve())
    with tempfile.TemporaryDirectory(prefix="nir-update-checks-") as name:
        work = Path(name)
        (work / "FileCheck").write_text(STAND_IN)
        (work / "FileCheck").chmod(0o700)
        # Paths go through the environment, so that the shell never reads them as syntax.
        paths = {"s": test, "S": test.parent, "p": test.parent, "t": work / "tmp", "T": work}
        llvm = sorted(glob.glob("/usr/lib*/llvm*/bin"), reverse=True)  # not, count, split-file
        environment = os.environ | {f"NIR_PATH_{key}": str(path) for key, path in paths.items()}
        environment["PATH"] = os.pathsep.join([name, tools, *os.get_exec_path(), *llvm])
        for line, command in run_lines(lines):
            if "FileCheck" not in command and not re.search("%[tT]", command):
                continue
            captures = Path(tempfile.mkdtemp(dir=work))
            run_command(line, substitute(command, dict(options.define)), test.parent,
                        environment | {"NIR_CAPTURES": str(captures)})
            found = [read_capture(each, line, test) for each in sorted(captures.iterdir())]
            runs += [run for run in found if run]
    return runs


def substitute(command: str, defined: dict[str, str]) -> str:
    for name in sorted(defined, key=len, reverse=True):
        command = command.replace(name, defined[name])
    result, quote = "", ""
    for piece in re.findall(r"%[%sSptT]|\\.|FileCheck-\d+|.", command):
        if piece in ("'", '"') and quote in ("", piece):
            quote = "" if quote else piece
        if len(piece) == 2 and piece[0] == "%":
            piece = "%" if piece == "%%" else f'{quote}"${{NIR_PATH_{piece[1]}}}"{quote}'
        result += "FileCheck" if piece.startswith("FileCheck-") else piece
    return result
