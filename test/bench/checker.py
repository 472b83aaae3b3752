#!/usr/bin/env python3
"""Measures the checker beside another build of nirtext in one run, and prints Markdown tables.

It needs corpus/driver-logs and corpus/pairs of the reference material. The two builds take turns,
file by file. Machine instructions are counted by valgrind, on a sample, because that is slow.
"""

import argparse
import lzma
import os
import tempfile
from pathlib import Path
from typing import Callable, Sequence

import measure
from measure import Command
from run import ROOT, compared, table

BIG_LOG_BYTES = 200_000_000
DRIVER_FOLDERS = {"radv": "amd", "turnip": "freedreno", "anv": "intel", "panvk": "panfrost"}
FILL = """shader: MESA_SHADER_COMPUTE
workgroup_size: 64, 1, 1
impl main {
    32 %zero = load_const (0)
    32 %two = load_const (2)
    32x3 %id = @load_global_invocation_id
    32 %at = ishl %id.x, %two
    @store_ssbo (%at, %zero, %at)
}
"""
FILLED_WORDS = 1 << 21


def judging(*command: object) -> Command:
    """Statuses 2 to 4 are verdicts, and no failure of the run."""
    return ["sh", "-c", '"$@"; case $? in 0 | [234]) ;; *) exit 1 ;; esac', "sh", *command]


class Bench:
    def __init__(self, args: argparse.Namespace, scratch: Path) -> None:
        self.builds = args.baseline.resolve(), args.build.resolve()
        self.driver_logs = args.shared.resolve() / "corpus/driver-logs"
        self.logs = sorted(self.driver_logs.glob("*/*/*.log.xz"))
        self.pairs = sorted(args.shared.glob("corpus/pairs/*.nir"))
        self.every, self.counted, self.drivers = args.every, args.counted, args.drivers
        self.scratch = scratch

    def costs(self, cost: Callable[[Command], float], command: Sequence[str],
              files: Sequence[Path]) -> tuple[float, float]:
        rows = [[cost([build / command[0], *command[1:], file]) for build in self.builds]
                for file in files]
        return sum(row[0] for row in rows), sum(row[1] for row in rows)

    def speed_row(self, command: Sequence[str], files: Sequence[Path]) -> list[str]:
        timed = files[::self.every]
        counted = files[self.counted // 2::self.counted]
        times = self.costs(lambda argv: measure.cpu_seconds(judging(*argv)), command, timed)
        counts = self.costs(lambda argv: measure.collected(
            measure.run(judging(*measure.CACHEGRIND, *argv)).stderr) / 1e9, command, counted)
        return [f"`{' '.join(command)}`", str(len(timed)), *compared(*times, ".1f"),
                str(len(counted)), *compared(*counts, ".1f")]

    def speed(self) -> None:
        check = ["opt-run", "-j1", "-pass=opt-loop,from-ssa", "-check", "-disable-output"]
        table("Beside the other build",
              ["Command", "Files", "Its CPU, s", "Ours", "Faster", "Files counted",
               "Its billion instructions", "Ours", "Fewer"],
              (self.speed_row(*case)
               for case in [(["nir-bisect", "-j1"], self.logs), (check, self.pairs)]))

    def driver_row(self, driver: str) -> list[str]:
        folder = self.scratch / driver
        make: Command = ["env", f"WORK={self.scratch / 'work'}",
                         self.driver_logs / "vulkan/make-logs", self.drivers, driver, folder,
                         *sorted(self.driver_logs.glob("vulkan/glsl/*"))]
        # The first run also compiles the GLSL, and the program that loads the driver.
        if not (self.scratch / "work").exists():
            measure.run(make)
        writing = measure.cpu_seconds(make)
        logs = sorted(folder.glob("*.log"))
        ours = sum(measure.cpu_seconds(judging(self.builds[1] / "nir-bisect", "-j1", log))
                   for log in logs)
        reading = sum(measure.cpu_seconds([self.builds[1] / "opt-run", "-j1", "-disable-output",
                                           log]) for log in logs)
        return [driver, str(len(logs)), f"{writing:.2f}", f"{ours:.2f}",
                f"**{ours / writing:.1f}**", f"{reading:.2f}"]

    def driver(self) -> None:
        if not self.drivers:
            print("\nThe drivers are left out: give --drivers")
            return
        table("Beside the driver that writes the log",
              ["Driver", "Logs", "Writing, CPU s", "nir-bisect", "Ratio", "Only reading them"],
              (self.driver_row(driver) for driver, folder in DRIVER_FOLDERS.items()
               if any(self.drivers.glob(f"src/{folder}/vulkan/libvulkan_*.so"))))

    def big_log(self) -> None:
        log = self.scratch / "big.log"
        with log.open("wb") as out:
            for path in self.logs:
                if out.tell() < BIG_LOG_BYTES:
                    out.write(lzma.decompress(path.read_bytes()))
        command = judging("time", "-f%e %U %S %M", self.builds[1] / "nir-bisect", "-keep-going",
                          log)
        elapsed, user, system, peak = map(float, measure.run(command).stderr.split()[-4:])
        table("One long log", ["MB", "Cores", "Elapsed, s", "Cores in use", "Peak, MB"],
              [[f"{log.stat().st_size / 1e6:.0f}", str(len(os.sched_getaffinity(0))),
                f"{elapsed:.0f}", f"{(user + system) / elapsed:.1f}", f"{peak * 1024 / 1e6:.0f}"]])

    def buffer(self) -> None:
        shader, script = self.scratch / "fill.nir", self.scratch / "fill.test"
        shader.write_text(FILL)
        script.write_text(f"ssbo 0 {4 * FILLED_WORDS}\ncompute {FILLED_WORDS // 64} 1 1\n"
                          "probe ssbo int 0 400 == 400\n")
        theirs, ours = (measure.peak_resident([build / "nir-run", shader, script]) / FILLED_WORDS
                        for build in self.builds)
        table("nir-run, filling a buffer", ["Words", "Its bytes per word", "Ours", "Fewer"],
              [[f"{FILLED_WORDS:,}", *compared(theirs, ours, ".0f")]])


PARTS = {part.__name__: part for part in (Bench.speed, Bench.driver, Bench.big_log, Bench.buffer)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("baseline", type=Path, help="the other build, as optimised as ours")
    parser.add_argument("--only", choices=PARTS, action="append", help="a part; without it, all")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="an optimised build")
    parser.add_argument("--shared", type=Path, default=ROOT.parent / "shared",
                        help="the reference material")
    parser.add_argument("--drivers", type=Path, help="a build of Mesa's Vulkan drivers")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="time every Nth file")
    parser.add_argument("--counted", type=int, default=20, metavar="N",
                        help="count the instructions for every Nth file")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="nirtext-bench-") as scratch:
        bench = Bench(args, Path(scratch))
        for part in args.only or PARTS:
            PARTS[part](bench)


if __name__ == "__main__":
    main()
