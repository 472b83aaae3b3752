#!/usr/bin/env python3
"""Holds const-fold to the results of Mesa's constant folder, through the text both ways."""

import re
from typing import Dict, List

import alu_vectors
import harness
from alu_vectors import Vector

FLOAT_CONTROLS = {"": 0, "ftz": 0x38, "rtz": 0xE00}
CONSTANT = re.compile(r"= load_const \(([^)=]*)")


def shape(alu_type: str, vector: Vector, values: str) -> str:
    size = re.sub(r"\D", "", alu_type) or vector.bits
    return f"{size}x{values.count(',') + 1}".removesuffix("x1")


def instructions(n: int, vector: Vector, signature: Dict[str, str]) -> List[str]:
    lines = []
    types = signature["input_types"].split(",")
    for i, (source, alu_type) in enumerate(zip(vector.sources, types)):
        values = ", ".join("0x" + value for value in source.split(","))
        lines.append(f"{shape(alu_type, vector, source)} %s{n}_{i} = load_const ({values})")
    operands = ", ".join(f"%s{n}_{i}" for i in range(len(vector.sources)))
    result = shape(signature["output_type"], vector, vector.result)
    return lines + [f"{result} %r{n} = {vector.op} {operands}", f"@use (%r{n})"]


def fold(check: harness.Check, vectors: List[Vector]) -> List[str]:
    """The result of each vector, spelt as in Mesa's files. They share their float controls."""
    signatures = alu_vectors.signatures(check.shared)
    lines = ["shader: MESA_SHADER_COMPUTE",
             f"float_controls_execution_mode: {FLOAT_CONTROLS[vectors[0].mode]:#010x}",
             "impl main {"]
    for n, vector in enumerate(vectors):
        lines += instructions(n, vector, signatures[vector.op])
    run = check.run("opt-run", "-pass=const-fold,dce", stdin="\n".join(lines + ["}\n"]))
    constants = CONSTANT.findall(run.stdout)
    if run.returncode or len(constants) != len(vectors):
        raise SystemExit(f"{len(constants)} constants for {len(vectors)} vectors: {run.stderr}")
    return [re.sub(r"0x| ", "", text).replace("true", "1").replace("false", "0")
            for text in constants]


def main() -> None:
    check = harness.Check(__doc__)
    signatures = alu_vectors.signatures(check.shared)
    for name in alu_vectors.GRADED:
        vectors = check.sample(alu_vectors.read(check.shared, name), 8000)
        check.none(f"wrong among {len(vectors)} vectors of {name}", [
            f"{vector.line}: got {found}" for vector, found in zip(vectors, fold(check, vectors))
            if not alu_vectors.agrees(vector, found, signatures[vector.op])])
    check.finish()


if __name__ == "__main__":
    main()
