#!/usr/bin/env python3
"""Holds opt-preamble to its store on corpus/pairs, and tells what each model saves there."""

import json
import re
from typing import Callable, Dict

import harness
from check_passes import transform

# The slots that one component takes, by its bit size.
MODELS: Dict[str, Callable[[int], int]] = {
    "unit": lambda bits: 1,
    "adreno": lambda bits: 2 if bits == 1 else (bits + 15) // 16,
    "apple": lambda bits: (bits + 15) // 16,
}
LOAD = re.compile(r"(\d+)(?:x(\d+))? +%\w+ = @load_preamble \(base=(\d+)")


def fits(text: str, slots: Callable[[int], int], start: int, size: int) -> bool:
    """Each value is aligned, lies in the store, and overlaps no other."""
    for base, bits, width in sorted((int(base), int(bits), int(width or 1))
                                    for bits, width, base in LOAD.findall(text)):
        if base < start or base % slots(bits):
            return False
        start = base + width * slots(bits)
    return start <= size


def main() -> None:
    check = harness.Check(__doc__)
    files = check.sample(check.files("pairs/*.nir"), 40)
    for model, slots in MODELS.items():
        faults = []
        for start, size in (0, 0), (0, 3), (1, 8), (3, 33), (0, 1024):
            for packing in "no-exact-knapsack", "exact-knapsack":
                flag = f"-pass=opt-preamble<model={model};start={start};size={size};{packing}>"
                texts = transform(check, files, flag)
                faults += [f"{flag} {path}" for path, text in zip(files, texts)
                           if not fits(text, slots, start, size)]
        check.none(f"{model}: layouts that do not fit the store", faults)
        report = check.run("nir-report", "-json", "-base=dce",
                           f"-pass=dce,opt-preamble<model={model}>,dce", *files)
        instrs = json.loads(report.stdout)["totals"]["instrs"]
        check.at_least(f"{model}: instructions removed, of {instrs['before']}",
                       instrs["before"] - instrs["after"], 1)
    check.finish()


if __name__ == "__main__":
    main()
