"""Signals each tool while its child is running: both must end, and leave no file."""

import concurrent.futures
import os
import pathlib
import signal
import subprocess
import time

# It ignores the polite signals, and has a child of its own. QUICK lets its first run succeed.
SLOW = """#!/bin/sh
[ "$1" != --version ] || exec echo Z3 version 4.8
[ -z "$QUICK" ] || ! mkdir "$HOME/ran" 2>/dev/null || exit 0
trap '' INT TERM
sleep 300 &
echo $! > "$HOME/pid.new" && mv "$HOME/pid.new" "$HOME/pid"
wait
"""
EXEC = "-pass=exec<cmd=./slow.sh>"
COMMANDS = [
    ["opt-run", EXEC, "halve.nir"],
    ["nir-bisect", "--test=./slow.sh", "clean.log"],
    ["nir-bisect", EXEC, "halve.nir"],
    ["nir-fuzz", EXEC, "-count=1"],
    ["nir-reduce", "--test=./slow.sh", "halve.nir"],
    ["env", "QUICK=1", "nir-reduce", "-j1", "--test=./slow.sh", "halve.nir"],
    ["nir-prove", "-z3=./slow.sh", "right.rules"],
    ["nir-update-checks", "slow.nir"],
]


def is_running(pid):
    try:
        return pathlib.Path(f"/proc/{pid}/stat").read_text().rsplit(")")[1].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def wait_until(condition, what):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.02)
    raise AssertionError(what)


def interrupt(number, command):
    home = pathlib.Path(f"home-{number}").resolve()
    (home / "tmp").mkdir(parents=True)
    sent = [signal.SIGINT, signal.SIGTERM][number % 2]
    tool = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE,
                            env=os.environ | {"HOME": str(home), "TMPDIR": str(home / "tmp")})
    wait_until((home / "pid").exists, f"{command} starts no child")
    tool.send_signal(sent)
    errors = tool.communicate(timeout=60)[1]
    # In mid-search the reducer ends with its best so far.
    assert tool.returncode == (4 if "QUICK=1" in command else -sent), (command, errors)
    assert b"Traceback" not in errors, errors
    wait_until(lambda: not is_running(int((home / "pid").read_text())), f"{command} left a child")
    assert not list((home / "tmp").iterdir()), command


signal.signal(signal.SIGINT, signal.default_int_handler)
pathlib.Path("slow.sh").write_text(SLOW)
pathlib.Path("slow.sh").chmod(0o755)
pathlib.Path("right.rules").write_text("iadd(a@32, b) => iadd(b, a)\n")
pathlib.Path("slow.nir").write_text("// RUN" + ": ./slow.sh | FileCheck %s\n")
with concurrent.futures.ThreadPoolExecutor(4) as pool:
    list(pool.map(interrupt, range(2 * len(COMMANDS)), [c for c in COMMANDS for _ in range(2)]))
