"""Turns printed functions into patterns, with holes where values and blocks are named."""

import re
from collections import Counter
from typing import Container, Hashable, NamedTuple

IMPL = re.compile(r"\s*impl\s+(.*?)\s*\{\s*(//.*)?$")
CASE_END = re.compile(r"\s*// -----\s*$")
BLOCK = r"(?<=block )b\d+(?=:)|(?<=goto )b\d+|(?<=else )b\d+$|(?<= )b\d+(?=: %)"
REFERENCE = re.compile(rf"(%\w+|{BLOCK})")
DEFINITION = re.compile(r"(?:con |div )?(?:block (b\d+):|\w+ (%\w+)\S* = (?:\(\w+\))?@?(\w+))")


class Function(NamedTuple):
    case: int  # between `// -----` lines
    name: str
    repeat: int  # how many of that name came before it in the case


class Pattern(NamedTuple):
    """A line to check: `texts`, in FileCheck's syntax, around `references` to values and blocks."""

    texts: tuple[str, ...]
    references: tuple[str, ...]


def find_functions(lines: list[str], by_case: bool) -> dict[Function, int]:
    """The position of each `impl` line."""
    found = {}
    case = 0
    repeats: Counter[tuple[int, str]] = Counter()
    for position, line in enumerate(lines):
        case += by_case and bool(CASE_END.match(line))
        opening = IMPL.match(line)
        if opening:
            found[Function(case, opening[1], repeats[case, opening[1]])] = position
            repeats[case, opening[1]] += 1
    return found


def escape(text: str) -> str:
    """Keeps FileCheck from seeing a variable, a regex or a directive, and lit a keyword."""
    return re.sub(r"[\[{](?=[\[{]|$)|(?<=[A-Z]):", lambda found: "{{[" + found[0] + "]}}", text)


def pattern_of(line: str, defined: Container[str]) -> Pattern:
    """Predecessors and successors follow from the rest, and are left open."""
    indent = " " * ((len(line) - len(line.lstrip())) // 2)
    line = re.sub(r"\s*// preds:.*|(?<=^// succs:).*", "", " ".join(line.split()))
    texts, references = [""], []
    for i, piece in enumerate(REFERENCE.split(line)):
        if i % 2 and piece in defined:
            references.append(piece)
            texts.append("")
        else:
            texts[-1] += piece
    # Without an anchor, `%1` would match `%15`, and a new swizzle or flag would go unseen.
    last = texts.pop()
    is_open = line.endswith(("{", "}", ":"))
    texts = [escape(text) for text in texts]
    texts.append(escape(last[:-1]) + last[-1] if is_open else escape(last) + "{{$}}")
    return Pattern((indent + texts[0], *texts[1:]), tuple(references))


def body_of(output: list[str], start: int) -> list[str]:
    """The lines of a function, without Mesa's columns."""
    body, depth = [], 0
    for line in output[start:]:
        text = " ".join(line.split())
        depth -= text.startswith("}")
        body.append("    " * depth + text)
        depth += bool(re.match(r"(impl |if |(con |div )?loop|\} ).*\{$", text))
        if not depth:
            break
    return body


def stems_of(body: list[str]) -> dict[str, str]:
    """What each value and block would like its variable to be called."""
    stems = {}
    for found in filter(None, (DEFINITION.match(line.strip()) for line in body)):
        block, value, operation = found.groups()
        word = "B" if block else value[1:] if not value[1].isdigit() else operation
        stems[block or value] = word.upper().removeprefix("LOAD_").strip("0123456789_") or "V"
    return stems


def canonical(patterns: list[Pattern]) -> Hashable:
    numbers: dict[str, int] = {}
    return tuple((pattern.texts, *(numbers.setdefault(each, len(numbers))
                                   for each in pattern.references)) for pattern in patterns)
