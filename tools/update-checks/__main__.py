"""Rewrites the CHECK lines of .nir tests from their RUN lines.

Every function that a RUN line gives to FileCheck becomes a block of checks above the test's
`impl`, with variables for values and blocks.
"""

import argparse
import os
import re
import shutil
import signal
import sys
import tempfile
from pathlib import Path
from types import FrameType
from typing import NoReturn, Optional

from rewrite import quoted_checks, updated
from runs import Failure, execute, read_text

EXAMPLES = """examples:
  nir-update-checks test/licm/*.nir
  nir-update-checks -tools=build -D %plugin=build/my-pass.so hoist.nir
"""


def update(test: Path, options: argparse.Namespace) -> None:
    text = read_text(test)
    mark = "\ufeff" if text.startswith("\ufeff") else ""
    lines = re.split(r"\r?\n", text.removeprefix(mark).removesuffix("\n").removesuffix("\r"))
    newline = "\r\n" if "\r\n" in text else "\n"
    runs = execute(test, lines, options)
    lines = updated(lines, runs)
    for number in quoted_checks(lines, runs):
        print(f"{test}:{number}: warning: this comment is kept, but FileCheck will read a part of "
              "it as a check; start it with `COM:`, or reword it", file=sys.stderr)
    result = mark + newline.join(lines) + newline
    if result == text:
        return
    with tempfile.TemporaryDirectory(dir=test.parent) as folder:
        whole = Path(folder, test.name)
        whole.write_bytes(result.encode("utf-8", "surrogateescape"))
        shutil.copymode(test, whole)
        whole.replace(test)


class Arguments(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(1, f"{self.prog}: error: {message}\n")


def definition(text: str) -> tuple[str, str]:
    name, value = text.split("=", 1)
    return name, value


class Interrupted(BaseException):
    """Unwinds, so that the child ends and the temporary folders go."""


def interrupt(number: int, frame: Optional[FrameType]) -> NoReturn:
    raise Interrupted(number)


def main() -> int:
    parser = Arguments(description=__doc__, epilog=EXAMPLES,
                       formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tests", nargs="+", metavar="TEST.nir")
    parser.add_argument("-tools", "--tools", metavar="DIR", type=Path,
                        default=os.path.dirname(os.path.realpath(sys.argv[0])),
                        help="where opt-run is (default: beside this script, then on PATH)")
    parser.add_argument("-D", "--define", metavar="%NAME=TEXT", type=definition, action="append",
                        default=[], help="a substitution of your lit configuration")
    parser.add_argument("-help", action="help", help=argparse.SUPPRESS)
    parser.add_argument("-version", "--version", action="version",
                        version="%(prog)s (nirtext) @VERSION@")
    options = parser.parse_args()
    status = 0
    for test in options.tests:
        try:
            update(Path(test).resolve(), options)
        except (Failure, OSError) as error:
            line = f":{error.line}" if isinstance(error, Failure) and error.line else ""
            print(f"{test}{line}: error: {getattr(error, 'strerror', error)}", file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    for each in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(each) != signal.SIG_IGN:
            signal.signal(each, interrupt)
    try:
        sys.exit(main())
    except Interrupted as stop:
        signal.signal(stop.args[0], signal.SIG_DFL)
        signal.raise_signal(stop.args[0])
