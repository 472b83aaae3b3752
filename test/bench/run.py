#!/usr/bin/env python3
"""Measures opt-run beside its peers, on the same inputs in one run, and prints Markdown tables.

The `mesa` part needs the reference material: real Mesa as tools/mesa-peer, and corpus/pairs.
The others use generated shaders. Machine instructions are counted by valgrind.
"""

import argparse
import concurrent.futures
import glob
import lzma
import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Callable, Iterable, NamedTuple, Sequence

import measure
import shapes
from measure import Command

ROOT = Path(__file__).resolve().parents[2]
ROUNDS = 5
PARSE = ("nt_reader_next", "nt_parse_chunk")
VERIFY = ("nt_verify",)
PRINT = ("nt_print_shader", "nt_print_shader_to")


class Work(NamedTuple):
    """Something we do, and the nearest thing that each peer does."""

    stages: tuple[str, ...]  # as -time-passes names them
    functions: tuple[str, ...] = ("nt_run_pass",)
    pipeline: str = ""
    mesa: str = ""
    llvm: str = ""

    @property
    def name(self) -> str:
        return " + ".join(self.stages)

    @property
    def flags(self) -> list[str]:
        return [f"-pass={self.pipeline}"] if self.pipeline else []


PASSES = [
    Work(("from-ssa",), pipeline="from-ssa", mesa="from-ssa", llvm="reg2mem"),
    Work(("opt-loop",), pipeline="opt-loop", mesa="opt-loop",
         llvm="early-cse,simplifycfg,instcombine<no-verify-fixpoint>,adce"),
    Work(("algebraic",), pipeline="algebraic", mesa="algebraic",
         llvm="instcombine<no-verify-fixpoint>"),
    Work(("licm",), pipeline="licm", mesa="licm", llvm="loop-mssa(licm)"),
    Work(("peephole-select",), pipeline="peephole-select<limit=8>", mesa="peephole-select:limit=8",
         llvm="simplifycfg"),
]
STAGES = [Work(("parse",), PARSE), Work(("verify",), VERIFY), Work(("print",), PRINT)]
ROUND_TRIP = Work(("parse", "verify", "print"), PARSE + VERIFY + PRINT, llvm="verify")


def table(title: str, heads: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"\n### {title}\n\n| {' | '.join(heads)} |\n|---|{'--:|' * (len(heads) - 1)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def least(*trials: Callable[[], float]) -> list[float]:
    """The trials take turns, so that a busy moment does not fall on one of them alone."""
    return [min(column) for column in zip(*([trial() for trial in trials] for _ in range(ROUNDS)))]


def compared(theirs: float, ours: float, form: str) -> list[str]:
    return [format(theirs, form), format(ours, form), f"**{theirs / ours:.1f}x**"]


class Bench:
    def __init__(self, build: Path, shared: Path, scratch: Path) -> None:
        self.opt_run = build / "opt-run"
        self.peer = shared / "tools/mesa-peer/mesa-peer"
        self.pairs = shared / "corpus/pairs"
        self.scratch = scratch
        newest = sorted(glob.glob("/usr/lib*/llvm*/bin"), reverse=True)
        self.opt = shutil.which("opt", path=os.pathsep.join(newest + os.get_exec_path()))

    def generate(self, shape: str, scale: int) -> tuple[Path, int]:
        """Writes the .nir file, and the .ll beside it. Also gives the number of instructions."""
        program = shapes.build(shape, scale)
        path = self.scratch / f"{shape}-{scale}x.nir"
        for suffix, text in zip((".nir", ".ll"), program.finish()):
            path.with_suffix(suffix).write_text(text)
        return path, program.size

    def our_instructions(self, work: Work, files: Sequence[Path]) -> int:
        # -time-passes drops every analysis before a stage, so that the stage pays for its own.
        alone = ["-time-passes", "-disable-verify"] if work.pipeline else []
        return measure.instructions([self.opt_run, "-j1", *alone, *work.flags, *files],
                                    *work.functions)

    def our_nanoseconds(self, work: Work, files: Sequence[Path], repeat: int) -> int:
        command = [self.opt_run, "-j1", "-time-passes", f"-repeat={repeat}", "-no-verify-each"]
        report = measure.run([*command, *work.flags, *files]).stderr
        rows = [line.split("\t") for line in report.splitlines() if line.startswith("time\t")]
        return sum(int(time) for _, stage, time in rows if stage in work.stages)

    def mesa_rows(self, work: Work, blobs: Sequence[Path], repeat: int) -> list[list[str]]:
        """For a pass, its row for each shader; for anything else, the row of Mesa's print."""
        passes = [f"-pass={work.mesa}"] if work.mesa else []
        command: Command = [self.peer, *passes, "-time", f"-repeat={repeat}", *blobs]
        rows = [line.split("\t") for line in measure.run(command, None, True).stdout.splitlines()]
        return [row for row in rows[1:]
                if row[1] != "deserialize" and (row[1] == "print") != bool(work.mesa)]

    def mesa_instructions(self, work: Work, blobs: Sequence[Path]) -> int:
        runner = " ".join(measure.callgrind("run_step" if work.mesa else "nir_print_shader"))
        command = [self.peer, f"-pass={work.mesa}" if work.mesa else "-print", *blobs]
        return measure.collected(measure.run(command, {"MESA_PEER_RUNNER": runner}).stderr)

    def beside_mesa(self, name: str, work: Work, files: Sequence[Path], blobs: Sequence[Path],
                    repeat: int) -> list[str]:
        size = sum(int(row[2]) for row in self.mesa_rows(work, blobs, 1))
        times = least(lambda: sum(int(row[4]) for row in self.mesa_rows(work, blobs, repeat)),
                      lambda: self.our_nanoseconds(work, files, repeat))
        counts = self.mesa_instructions(work, blobs), self.our_instructions(work, files)
        return [name, *compared(times[0] / size, times[1] / size, ",.1f"),
                *compared(counts[0] / size, counts[1] / size, ",.0f")]

    def mesa(self) -> None:
        if not self.peer.exists():
            print(f"\nMesa is left out: there is no {self.peer}")
            return
        blobs = sorted(self.pairs.glob("*.blob"))
        files = [blob.with_suffix(".nir") for blob in blobs]
        large = self.scratch / "ifs.nir"
        large.write_bytes(lzma.decompress((self.pairs / "scale/ifs-10x.nir.xz").read_bytes()))
        cases = [(work.name, work, files, blobs, 5) for work in [*PASSES, STAGES[2], ROUND_TRIP]]
        cases += [("from-ssa, on 1,000 ifs", PASSES[0], [large],
                   [self.pairs / "scale/ifs-10x.blob"], 1)]
        table(f"Beside Mesa, per NIR instruction of {len(files)} shaders",
              ["Work", "Mesa, ns", "Ours", "Faster", "Mesa, instructions", "Ours", "Fewer"],
              (self.beside_mesa(*case) for case in cases))

    def beside_llvm(self, work: Work, files: Sequence[Path], module: Path) -> list[str]:
        theirs: Command = [self.opt, "-S", f"-passes={work.llvm}", module]
        ours: Command = [self.opt_run, "-j1", *work.flags, *files]
        times = least(mean_cpu(theirs, 1), mean_cpu(ours, 1))
        counts = [measure.instructions(command) / 1e6 for command in (theirs, ours)]
        return [work.name, f"`{work.llvm}`", *compared(times[0] * 1e3, times[1] * 1e3, ",.0f"),
                *compared(counts[0], counts[1], ",.0f")]

    def llvm(self) -> None:
        if not self.opt:
            print("\nLLVM is left out: `opt` is not installed (Debian: llvm-19)")
            return
        files = [self.generate(shape, 10)[0] for shape in shapes.SHAPES]
        module = self.scratch / "all.ll"
        module.write_text("".join(file.with_suffix(".ll").read_text().replace("@main", f"@f{i}")
                                  for i, file in enumerate(files)))
        table("Beside LLVM's opt: whole commands, on all the shapes at 10x",
              ["Work", "opt runs", "opt, ms", "Ours", "Faster", "opt, million instructions", "Ours",
               "Fewer"], (self.beside_llvm(work, files, module) for work in [ROUND_TRIP, *PASSES]))

    def startup(self) -> None:
        source, empty = self.scratch / "empty.c", self.scratch / "empty"
        source.write_text("int main(void) { return 0; }\n")
        measure.run(["cc", "-O2", source, "-o", empty])
        tiny = self.generate("line", 0)[0]
        commands: dict[str, Command] = {"An empty program": [empty],
                                        "opt-run": [self.opt_run, tiny]}
        if self.opt:
            commands["opt -S"] = [self.opt, "-S", tiny.with_suffix(".ll")]
        times = least(*(mean_cpu(command, 100) for command in commands.values()))
        table("Start-up, on a tiny file", ["Command", "CPU, ms", "Against the empty program"],
              ([name, f"{time * 1e3:.2f}", f"{time / times[0]:.1f}x"]
               for name, time in zip(commands, times)))

    def growth_cell(self, work: Work, files: Sequence[Path]) -> str:
        """The steeper of the two steps, in instructions and in memory."""
        output = [] if work.name == "print" else ["-disable-output"]
        costs = [[self.our_instructions(work, [file]) for file in files],
                 [measure.peak_heap([self.opt_run, *work.flags, *output, file]) for file in files]]
        steps = [10.0] * (len(files) - 1)
        if not output:
            # Indentation makes the printed text of a nest grow faster than the nest.
            sizes = [len(measure.run([self.opt_run, file], None, True).stdout) for file in files]
            steps = [large / small for small, large in zip(sizes, sizes[1:])]
        return " / ".join(
            f"{max(10 * b / a / step for a, b, step in zip(cost, cost[1:], steps)):.1f}"
            for cost in costs)

    def growth(self) -> None:
        works = STAGES + PASSES

        def row(shape: str) -> list[str]:
            files = [self.generate(shape, scale)[0] for scale in (1, 10, 100)]
            return [shape, *(self.growth_cell(work, files) for work in works)]

        with concurrent.futures.ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            table("Growth for ten times the input, up to 100x: instructions / peak heap",
                  ["Shape", *(work.name for work in works)], pool.map(row, shapes.SHAPES))

    def memory(self) -> None:
        def row(shape: str, scale: int) -> list[str]:
            file, size = self.generate(shape, scale)
            peaks = [measure.peak_resident([self.opt_run, *work.flags, file])
                     for work in [ROUND_TRIP, *PASSES]]
            return [shape, f"{size:,}", *(f"{(peak - file.stat().st_size) / size:.0f}"
                                          for peak in peaks)]

        table("Peak resident bytes per instruction, the input text apart",
              ["Shape", "Instructions", "no pass", *(work.name for work in PASSES)],
              (row(*case) for case in [("line", 910), ("ifs", 1430), ("loops", 1820)]))

    def jobs(self) -> None:
        log = self.scratch / "many.log"
        texts = [shapes.build(shape, 2).finish()[0] for shape in shapes.SHAPES]
        log.write_text("".join(texts[i % len(texts)] for i in range(800)))
        command, cores = [self.opt_run, "-pass=opt-loop", log], len(os.sched_getaffinity(0))
        # Separate processes show how much of its cores the machine has free.
        one, every, apart = least(lambda: measure.elapsed_seconds([*command, "-j1"]),
                                  lambda: measure.elapsed_seconds([*command, f"-j{cores}"]),
                                  lambda: measure.elapsed_seconds([*command, "-j1"], cores))
        table("opt-loop on a log of 800 shaders, elapsed",
              ["Cores", "-j1, s", "All", "Faster", "A process for each core"],
              [[str(cores), *compared(one, every, ".2f"), f"{one / apart:.1f}x"]])


def mean_cpu(command: Command, runs: int) -> Callable[[], float]:
    return lambda: measure.cpu_seconds(command, runs)


PARTS = {part.__name__: part for part in (Bench.mesa, Bench.llvm, Bench.startup, Bench.growth,
                                          Bench.memory, Bench.jobs)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; or all")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="an optimised build")
    parser.add_argument("--shared", type=Path, default=ROOT.parent / "shared",
                        help="the reference material")
    args = parser.parse_args()
    for part in set(args.parts) - set(PARTS):
        parser.error(f"there is no part `{part}`")
    for program in ("valgrind", "time", str(args.build / "opt-run")):
        if not shutil.which(program):
            sys.exit(f"{program} is missing: run utils/dev build, and install valgrind and time")
    with tempfile.TemporaryDirectory(prefix="nirtext-bench-") as scratch:
        bench = Bench(args.build.resolve(), args.shared.resolve(), Path(scratch))
        for part in args.parts or PARTS:
            PARTS[part](bench)


if __name__ == "__main__":
    main()
