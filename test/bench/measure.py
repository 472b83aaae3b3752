"""What a command costs: machine instructions, CPU time, elapsed time and memory."""

import concurrent.futures
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Optional, Sequence

Command = Sequence[object]

CACHEGRIND = ["valgrind", "--tool=cachegrind", "--cache-sim=no", "--cachegrind-out-file=/dev/null"]


def run(command: Command, environment: Optional[dict[str, str]] = None, keep_output: bool = False
        ) -> "subprocess.CompletedProcess[str]":
    """A figure from a failed run would be wrong, so a failure ends the benchmark."""
    argv = [str(word) for word in command]
    result = subprocess.run(argv, stdout=subprocess.PIPE if keep_output else subprocess.DEVNULL,
                            stderr=subprocess.PIPE, env=os.environ | (environment or {}), text=True)
    if result.returncode:
        sys.exit(f"{' '.join(argv[:12])} ended with status {result.returncode}\n{result.stderr}")
    return result


def callgrind(*functions: str) -> list[str]:
    """Counts inside these functions, of which none may call another."""
    return ["valgrind", "--tool=callgrind", "--callgrind-out-file=/dev/null",
            *(f"--toggle-collect={function}" for function in functions)]


def collected(report: str) -> int:
    return int(re.findall(r"I +refs: +([\d,]+)", report)[-1].replace(",", ""))


def instructions(command: Command, *functions: str) -> int:
    """Inside these functions; without any, everywhere, which cachegrind counts much sooner."""
    return collected(run([*(callgrind(*functions) if functions else CACHEGRIND), *command]).stderr)


def cpu_seconds(command: Command, runs: int = 1) -> float:
    """Of the whole process, in user and kernel mode; the mean of `runs`."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    for _ in range(runs):
        run(command)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime) / runs


def elapsed_seconds(command: Command, copies: int = 1) -> float:
    """For each of so many copies that run at once."""
    start = time.perf_counter()
    with concurrent.futures.ThreadPoolExecutor(copies) as pool:
        list(pool.map(run, [command] * copies))
    return (time.perf_counter() - start) / copies


def peak_heap(command: Command) -> int:
    """In bytes. Unlike the resident size, it is exact for a small input too."""
    with tempfile.TemporaryDirectory() as folder:
        profile = Path(folder, "massif")
        run(["valgrind", "--tool=massif", "--depth=1", f"--massif-out-file={profile}", *command])
        return max(map(int, re.findall(r"mem_heap_B=(\d+)", profile.read_text())))


def peak_resident(command: Command) -> int:
    """In bytes. GNU time starts the command, since a child of ours would inherit our own peak."""
    return 1024 * int(run(["time", "-f%M", *command]).stderr.split()[-1])
