"""What the corpus checks share. Each is run as `check_TOPIC.py BUILD_DIR SHARED_DIR [--full]`:

    check = harness.Check(__doc__)
    files = check.sample(check.files("pairs/*.nir"), 40)
    results = check.map(lambda path: check.run("opt-run", path), files)
    check.none("files refused", [f for f, r in zip(files, results) if r.returncode])
    check.finish()

Every `expect`, `at_least`, `at_most` and `none` is one test, printed as a line of TAP.
"""

import argparse
import concurrent.futures
import os
import pathlib
import subprocess
import sys
import tempfile
from typing import Callable, Iterable, List, NoReturn, Optional, Sequence, TypeVar

T = TypeVar("T")
R = TypeVar("R")

TIMED_OUT = 124


class Check:
    def __init__(self, description: Optional[str] = None,
                 own_flags: Optional[argparse.ArgumentParser] = None) -> None:
        parents = [own_flags] if own_flags else []
        parser = argparse.ArgumentParser(description=description, parents=parents)
        parser.add_argument("build", type=pathlib.Path, help="the folder of the built tools")
        parser.add_argument("shared", type=pathlib.Path, help="the folder that holds corpus/")
        parser.add_argument("--full", action="store_true", help="take everything, not a sample")
        parser.add_argument("--scale", type=int, default=1, help="make each sample so much larger")
        parser.add_argument("-j", type=int, default=len(os.sched_getaffinity(0)))
        self.args = args = parser.parse_args()
        self.build: pathlib.Path = args.build.resolve()
        self.shared: pathlib.Path = args.shared.resolve()
        self.corpus = self.shared / "corpus"
        self.full: bool = args.full
        self.scale: int = args.scale
        self.jobs: int = args.j
        self._scratch = tempfile.TemporaryDirectory(prefix="nirtext-")
        self.scratch = pathlib.Path(self._scratch.name)
        self._count = 0
        self._failed = 0

    def files(self, *patterns: str) -> List[pathlib.Path]:
        """What the patterns match under corpus/, sorted. Each must match something."""
        found: List[pathlib.Path] = []
        for pattern in patterns:
            matches = sorted(self.corpus.glob(pattern))
            if not matches:
                sys.exit(f"nothing matches {self.corpus / pattern}")
            found += matches
        return found

    def sample(self, items: Sequence[T], count: int) -> List[T]:
        """Always the same `count` items, evenly spread; all of them under --full."""
        count *= self.scale
        if self.full or len(items) <= count:
            return list(items)
        return [items[i * len(items) // count] for i in range(count)]

    def run(
        self, tool: str, *args: object, stdin: str = "", timeout: float = 120
    ) -> "subprocess.CompletedProcess[str]":
        """Runs a built tool, or the program at an absolute path, and captures its output."""
        argv = [str(self.build / tool)] + [str(arg) for arg in args]
        try:
            return subprocess.run(
                argv, input=stdin, capture_output=True, timeout=timeout,
                encoding="utf-8", errors="surrogateescape",
            )
        except subprocess.TimeoutExpired:
            return subprocess.CompletedProcess(argv, TIMED_OUT, "", "timed out\n")

    def map(self, function: Callable[[T], R], items: Iterable[T]) -> List[R]:
        """In order, on -j threads."""
        with concurrent.futures.ThreadPoolExecutor(self.jobs) as pool:
            return list(pool.map(function, items))

    def note(self, text: str) -> None:
        for line in text.splitlines():
            print("#", line, flush=True)

    def expect(self, passed: bool, what: str) -> None:
        self._count += 1
        self._failed += not passed
        print("ok" if passed else "not ok", self._count, "-", what, flush=True)

    def at_least(self, what: str, found: float, target: float) -> None:
        self.expect(found >= target, f"{what}: {found:.8g} (at least {target:.8g})")

    def at_most(self, what: str, found: float, target: float) -> None:
        self.expect(found <= target, f"{what}: {found:.8g} (at most {target:.8g})")

    def none(self, what: str, offenders: Sequence[object]) -> None:
        """Passes if there are no offenders; otherwise shows the first few."""
        self.expect(not offenders, f"{what}: {len(offenders)}")
        for offender in offenders[:20]:
            self.note(str(offender))

    def finish(self) -> NoReturn:
        print(f"1..{self._count}")
        self._scratch.cleanup()
        sys.exit(1 if self._failed else 0)
