"""Reads the results that Mesa's constant folder gave, and compares others with them."""

import csv
import pathlib
from dataclasses import dataclass
from typing import Dict, List

GRADED = {"exact": "", "exact-vendor": "", "ftz": "ftz", "rtz": "rtz", "approx": ""}
FRACTION_BITS = {16: 10, 32: 23, 64: 52}


@dataclass
class Vector:
    line: str
    mode: str  # "", "ftz" or "rtz"
    op: str
    bits: int
    sources: List[str]
    result: str
    remark: List[str]  # the words after the #
    ulps: int  # the allowed error


def signatures(shared: pathlib.Path) -> Dict[str, Dict[str, str]]:
    with (shared / "mesa/alu-ops.tsv").open(encoding="utf-8") as file:
        rows = csv.DictReader(file, delimiter="\t")
        return {row["name"]: row for row in rows if "26.2" in row["releases"]}


def read(shared: pathlib.Path, name: str) -> List[Vector]:
    vectors = []
    for line in (shared / f"mesa/alu-vectors/{name}.txt").read_text("utf-8").splitlines():
        case, _, remark = line.partition("#")
        op, bits, *sources, _, result = case.split()
        vectors.append(Vector(line, GRADED.get(name, ""), op, int(bits), sources, result,
                              remark.split(), 4 * (name == "approx")))
    return vectors


def same_float(expected: str, found: str, ulps: int) -> bool:
    size = 4 * len(expected)
    sign = 1 << size - 1
    infinity = sign - (1 << FRACTION_BITS[size])
    values = [int(expected, 16), int(found, 16)]
    magnitudes = [value & ~sign for value in values]
    if max(magnitudes) > infinity:
        return min(magnitudes) > infinity
    if not ulps or max(magnitudes) == infinity:
        return values[0] == values[1]
    a, b = (-magnitude if value & sign else magnitude
            for value, magnitude in zip(values, magnitudes))
    return abs(a - b) <= ulps


def agrees(vector: Vector, found: str, signature: Dict[str, str]) -> bool:
    if found == vector.result or not signature["output_type"].startswith("float"):
        return found == vector.result
    expected, got = vector.result.split(","), found.split(",")
    return len(expected) == len(got) and all(
        same_float(a, b, vector.ulps) for a, b in zip(expected, got))
