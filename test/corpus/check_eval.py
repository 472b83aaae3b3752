#!/usr/bin/env python3
"""Holds the evaluator to the results of Mesa's constant folder."""

from typing import List, Tuple

import alu_vectors
import harness
from alu_vectors import Vector


def evaluate(check: harness.Check, vectors: List[Vector]) -> List[Tuple[Vector, List[str]]]:
    """Each vector with our result, and the words that follow it."""
    text = "".join(f"{v.mode} {v.line}\n" for v in vectors)
    run = check.run("test/eval/alu-eval", stdin=text)
    answers = [line.partition("->")[2].split() for line in run.stdout.splitlines()]
    if run.returncode or len(answers) != len(vectors):
        raise SystemExit(f"the evaluator stopped after {len(answers)} vectors: {run.stderr}")
    return list(zip(vectors, answers))


def main() -> None:
    check = harness.Check(__doc__)
    signatures = alu_vectors.signatures(check.shared)

    def wrong(vectors: List[Vector]) -> List[str]:
        return [f"{v.mode} {v.line}: got {' '.join(answer)}"
                for v, answer in evaluate(check, vectors)
                if "poison" in answer or not alu_vectors.agrees(v, answer[0], signatures[v.op])]

    for name in alu_vectors.GRADED:
        vectors = alu_vectors.read(check.shared, name)
        check.none(f"wrong among the {len(vectors)} vectors of {name}", wrong(vectors))

    # Where Mesa slips, the line also gives what the opcode means, and that is what we compute.
    quirks = alu_vectors.read(check.shared, "quirks")
    for quirk in quirks:
        quirk.mode, quirk.result = quirk.remark[0].replace("default", ""), quirk.remark[1]
    check.none(f"wrong among the {len(quirks)} cases where Mesa slips", wrong(quirks))

    # Mesa takes any 64-bit field above bit 31 for poison, which is one more slip.
    undefined = evaluate(check, alu_vectors.read(check.shared, "undefined"))
    check.none("poison not recognised", [
        v.line for v, answer in undefined if v.remark == ["poison"] and "poison" not in answer
        and not ("bitfield" in v.op and v.bits == 64)])
    check.finish()


if __name__ == "__main__":
    main()
