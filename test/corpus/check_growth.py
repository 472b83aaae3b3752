#!/usr/bin/env python3
"""Holds every stage and pass to near-linear growth on the shapes of corpus/pairs/scale.

Ten times the input may cost 15 times the machine instructions and 12 times the peak memory. Parse
and print are judged by bytes. A stage's instructions are those of a run with it less those of a run
without, by cachegrind. With --full the 100x sizes are made too, which takes glslangValidator and
mesa-peer. Some passes are also run on the shapes of test/bench that are hardest for them.
"""

import lzma
import math
import pathlib
import re
import sys
from typing import NamedTuple

import harness
from check_passes import pass_names

VARIANTS = ["licm<speculate=safe>", "peephole-select<limit=all>", "from-ssa<consider-divergence>"]
BENCH_CASES = [("inline", "many-functions"), ("inline", "call-tree"), ("opt-loop", "constant-ifs"),
               ("from-ssa", "loops")]
PARSE = ["-disable-verify", "-disable-output"]
STAGES = {"parse": PARSE, "verify": ["-disable-output"], "print": ["-disable-verify"]}
MOST = {"machine instructions": 15, "memory": 12}
# Mesa needs over five minutes to make `breaks` at 100x.
LARGEST = {"breaks": 30}
# A difference between two runs is not exact: one may have to move the text that the other can grow
# in place. So fewer instructions than these, or than this share of parsing, count as that many.
NEGLIGIBLE = 20000
NEGLIGIBLE_SHARE = 0.02


class Failed(Exception):
    pass


class Cost(NamedTuple):
    instructions: int
    memory: int
    printed: int


class Input(NamedTuple):
    path: pathlib.Path
    scale: int
    parse: Cost


def must_run(check: harness.Check, program: object, *args: object) -> tuple[str, str]:
    """A quadratic pass must not take all of the machine's memory."""
    run = check.run("/usr/bin/env", "prlimit", f"--as={4 << 30}", program, *args, timeout=900)
    if run.returncode:
        raise Failed(f"{program} failed: {run.stderr[-500:]}")
    return run.stdout, run.stderr


def text_of(check: harness.Check, shape: str, scale: int) -> str:
    stem = f"{shape}-{scale}x"
    if scale == 1:
        return (check.corpus / f"pairs/scale/{stem}.nir").read_text("utf-8")
    if scale == 10:
        return lzma.decompress((check.corpus / f"pairs/scale/{stem}.nir.xz").read_bytes()).decode()
    peer, glsl = check.shared / "tools/mesa-peer", check.scratch / f"{stem}.comp"
    glsl.write_text(must_run(check, sys.executable, peer / "gen_scale.py", shape, scale)[0])
    must_run(check, "glslangValidator", "-V", glsl, "-o", f"{glsl}.spv")
    return must_run(check, peer / "mesa-peer", "-from-spirv", f"{glsl}.spv", "-stage=comp",
                    "-form=scalar", f"-o={glsl}.blob", "-print")[0]


def instructions(check: harness.Check, *command: object) -> int:
    profile = must_run(check, "valgrind", "--tool=cachegrind", "--cache-sim=no",
                       "--cachegrind-out-file=/dev/null", *command)[1]
    return int(re.findall(r"I +refs: +([\d,]+)", profile)[-1].replace(",", ""))


def measure(check: harness.Check, flags: list[str], path: pathlib.Path) -> Cost:
    command = [check.build / "opt-run", "-j1", *flags, path]
    output, usage = must_run(check, "time", "-f%M", *command)
    return Cost(instructions(check, *command), int(usage.split()[-1]), len(output))


def write_input(check: harness.Check, name: str, scale: int, text: str) -> Input:
    """Without indentation, which makes the text of a nest grow faster than the shader."""
    path = check.scratch / f"{name}-{scale}x.nir"
    path.write_text(re.sub(r" {2,}", " ", text))
    return Input(path, scale, measure(check, PARSE, path))


def inputs_of(check: harness.Check, shape: str) -> list[Input]:
    scales = (1, 10, LARGEST.get(shape, 100)) if check.full else (1, 10)
    return [write_input(check, shape, scale, text_of(check, shape, scale)) for scale in scales]


def bench_inputs(check: harness.Check, shape: str) -> list[Input]:
    script = pathlib.Path(__file__).parents[1] / "bench/shapes.py"
    return [write_input(check, f"bench-{shape}", scale,
                        must_run(check, sys.executable, "-B", script, shape, scale)[0])
            for scale in ((1, 10, 100) if check.full else (10, 100))]


def added_cost(check: harness.Check, work: str, given: Input) -> Cost:
    if work == "parse":
        return given.parse
    cost = measure(check, STAGES.get(work, [*PARSE, f"-pass={work}"]), given.path)
    return cost._replace(instructions=cost.instructions - given.parse.instructions)


def growth(check: harness.Check, work: str, inputs: list[Input], fixed: int) -> dict[str, float]:
    """For each cost, the steepest step from one size to the next, as if it were one of ten."""
    try:
        costs = [added_cost(check, work, given) for given in inputs]
    except Failed as failure:
        check.note(f"{work}: {failure}")
        return dict.fromkeys(MOST, math.inf)
    sizes = [cost.printed if work == "print" else
             given.path.stat().st_size if work == "parse" else given.scale
             for given, cost in zip(inputs, costs)]
    series = ([max(cost.instructions - fixed, NEGLIGIBLE,
                   NEGLIGIBLE_SHARE * given.parse.instructions)
               for given, cost in zip(inputs, costs)],
              [cost.memory for cost in costs])
    return {name: max((values[i + 1] / values[i]) ** (1 / math.log10(sizes[i + 1] / sizes[i]))
                      for i in range(len(inputs) - 1))
            for name, values in zip(MOST, series)}


def check_rule_loading(check: harness.Check) -> None:
    """The automaton's tables are capped, so a large file gets a shallower one."""
    generate = pathlib.Path(__file__).resolve().parents[1] / "rules/Inputs/generate.py"
    shader = write_input(check, "nothing", 0, "impl main {\n}\n")
    for shape in ("plain_rules", "random_rules"):
        costs = []
        for count in (400, 4000, 40000) if check.full else (400, 4000):
            rules = check.scratch / f"{shape}-{count}"
            rules.write_text(must_run(check, sys.executable, generate, shape, count)[0])
            costs.append(added_cost(check, f"algebraic<rules={rules}>", shader))
        for index, (name, most) in enumerate(MOST.items()):
            check.at_most(f"growth in {name} of loading {shape}",
                          max(b[index] / a[index] for a, b in zip(costs, costs[1:])), most)


def cost_of_updating(check: harness.Check, links: int) -> int:
    """Old names are matched with new lines, which is hardest where all the lines look alike."""
    test = check.scratch / f"chain-{links}.nir"
    chain = "".join(f"32 %x{i + 1} = imul %x{i}, %x0\n32 %d{i} = iadd %x0, %x0\n"
                    for i in range(links))
    test.write_text("// RUN: opt-run -pass=remove-phis %s | FileCheck %s\nimpl main {\n"
                    f"32 %x0 = @load_ssbo (0, 0)\n{chain}@store_ssbo (%x{links}, 0, 0)\n}}\n")
    update = [sys.executable, "-B", check.build / "nir-update-checks", test]
    must_run(check, *update)
    test.write_text(test.read_text().replace("remove-phis", "dce"))
    return instructions(check, *update)


def check_updating(check: harness.Check) -> None:
    fixed, small, large = check.map(lambda links: cost_of_updating(check, links), (1, 200, 2000))
    check.at_most("growth in machine instructions of nir-update-checks",
                  (large - fixed) / (small - fixed), MOST["machine instructions"])


def main() -> None:
    check = harness.Check(__doc__)
    shapes = [path.name.removesuffix("-1x.nir") for path in check.files("pairs/scale/*-1x.nir")]
    inputs = dict(zip(shapes, check.map(lambda shape: inputs_of(check, shape), shapes)))
    cases = check.sample([(work, shape) for work in [*STAGES, *pass_names(check), *VARIANTS]
                          for shape in shapes], 13)
    for work, shape in BENCH_CASES:
        inputs[f"bench {shape}"] = bench_inputs(check, shape)
        cases.append((work, f"bench {shape}"))
    empty = write_input(check, "empty", 0, "impl main {\n}\n")
    fixed = {work: added_cost(check, work, empty).instructions for work in dict(cases)}
    results = check.map(lambda case: growth(check, case[0], inputs[case[1]], fixed[case[0]]), cases)
    for cost, most in MOST.items():
        ratios = sorted(zip((result[cost] for result in results), cases), reverse=True)
        lines = [f"{ratio:.1f}x: {work} on {shape}" for ratio, (work, shape) in ratios]
        check.note(f"steepest in {cost}, of {len(cases)}: {'; '.join(lines[:3])}")
        check.none(f"growing by more than {most}x in {cost}",
                   [line for line, (ratio, _) in zip(lines, ratios) if ratio > most])
    check_rule_loading(check)
    check_updating(check)
    check.finish()


if __name__ == "__main__":
    main()
