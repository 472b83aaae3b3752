"""Takes the old checks out of a test's lines, and puts a block above each function."""

import re
from typing import Optional

from naming import choose_names
from patterns import (CASE_END, Function, Pattern, body_of, canonical, find_functions, pattern_of,
                      stems_of)
from runs import Failure, Run

NOTICE = "// NOTE: The checks in this file are written by nir-update-checks."
UNUSED = "// NOTE: FileCheck wants every prefix used, and no function needs these."
VARIABLE = re.compile(r"\[\[(\w+)(?::[%b]\[[^]]*\]\+)?\]\]")


def write_checks(prefix: str, body: list[str], old: list[Pattern], full_lines: bool) -> list[str]:
    stems = stems_of(body)
    patterns = [pattern_of(line, stems) for line in body]
    names = choose_names(stems, patterns, old)
    checks, bound = [], set()
    for i, pattern in enumerate(patterns):
        text = pattern.texts[0]
        for reference, after in zip(pattern.references, pattern.texts[1:]):
            regex = reference[0] + ("[0-9]+" if reference[1:].isdigit() else "[A-Za-z0-9_]+")
            text += f"[[{names[reference]}{'' if reference in bound else ':' + regex}]]{after}"
            bound.add(reference)
        text += "{{.*}}" if full_lines and text.endswith(":") else ""
        checks.append(f"// {prefix}-NEXT:  {text}" if i else f"// {prefix}-LABEL: {text}")
    return checks


def directive(prefixes: list[str], start: str = r"\s*//\s*") -> "re.Pattern[str]":
    return re.compile(rf"{start}({'|'.join(map(re.escape, prefixes))})"
                      r"(-(?:NEXT|SAME|EMPTY|NOT|DAG|LABEL|COUNT-\d+))?(?:\{LITERAL\})?:(.*)")


def find_check(line: str, check: "re.Pattern[str]") -> "Optional[re.Match[str]]":
    """A check is a whole comment. One that is quoted inside a comment is the author's prose."""
    found = None if "RUN:" in line else check.search(line)
    return found if found and "//" not in line[:found.start()] else None


def quoted_checks(lines: list[str], runs: list[Run]) -> list[int]:
    """The numbers of the lines of prose that FileCheck will take for checks all the same."""
    prefixes = [prefix for run in runs for prefix in run.prefixes]
    check, anywhere = directive(prefixes), directive(prefixes, start=r"(?<![\w-])")
    return [number for number, line in enumerate(lines, 1)
            if not re.search("RUN:|COM:", line) and anywhere.search(line)
            and not find_check(line, check)]


def remove_checks(lines: list[str], prefixes: list[str]
                  ) -> tuple[list[str], dict[tuple[str, str], list[list[Pattern]]]]:
    """The author's lines, and the old blocks of checks by prefix and first line."""
    kept = []
    old: dict[tuple[str, str], list[list[Pattern]]] = {}
    block: list[Pattern] = []
    check = directive(prefixes)
    for line in lines:
        found = find_check(line, check)
        if not found:
            kept += [line] if line.strip() not in (NOTICE, UNUSED) else []
            continue
        kept += [line[:found.start()]] if found.start() else []
        text = found[3].removeprefix("  " if found[2] == "-NEXT" else " ").removesuffix("{{.*}}")
        if found[2] == "-LABEL":
            block = []
            old.setdefault((found[1], text), []).append(block)
        pieces = VARIABLE.split(text)
        block.append(Pattern(tuple(pieces[::2]), tuple(pieces[1::2])))
    return kept, old


def cover(wanting: set[int], offers: dict[str, set[int]]) -> Optional[list[str]]:
    """Prefixes that reach each run exactly once, or None."""
    if not wanting:
        return []
    for prefix, runs in sorted(offers.items(), key=lambda offer: -len(offer[1])):
        rest = cover(wanting - runs, offers) if min(wanting) in runs and runs <= wanting else None
        if rest is not None:
            return [prefix, *rest]
    return None


def choose_prefixes(name: str, runs: list[Run], bodies: dict[int, list[str]],
                    prefixes: list[str]) -> dict[str, list[str]]:
    """The body to check under each prefix; `bodies` is by run."""
    forms = {i: canonical([pattern_of(line, stems) for line in body])
             for i, body in bodies.items() for stems in [stems_of(body)]}
    users = {prefix: {i for i, run in enumerate(runs) if prefix in run.prefixes}
             for prefix in prefixes}
    agreed = {prefix: using for prefix, using in users.items()
              if len({forms.get(i) for i in using}) == 1}
    chosen = cover(set(bodies), agreed)
    if chosen is not None:
        return {prefix: bodies[min(users[prefix])] for prefix in chosen}
    alone = [i for i in bodies if not any(i in using for using in agreed.values())]
    first = min(alone or bodies)
    prefix = next(each for each in runs[first].prefixes if each in users)
    other = min([i for i in users[prefix] if forms.get(i) != forms[first]] or users[prefix])
    raise Failure(f"the RUN lines {runs[first].line} and {runs[other].line} give different code "
                  f"for `{name}` under the prefix {prefix}; give each a prefix of its own",
                  runs[max(first, other)].line)


def merge_orders(orders: list[list[Function]]) -> list[Function]:
    """A function that only a later run has goes right after the one before it in that run."""
    following: dict[Optional[Function], Optional[Function]] = {None: None}
    for order in orders:
        for previous, function in zip([None, *order], order):
            if function not in following:
                following[function], following[previous] = following[previous], function
    merged, at = [], following[None]
    while at:
        merged.append(at)
        at = following[at]
    return merged


def place(order: list[Function], source: dict[Function, int], end: int) -> dict[Function, int]:
    """The line above which the checks of each function go. They must keep the output's order, so a
    function that a pass made joins a neighbour, of the same case if there is one."""
    places, at = {}, 0
    first_of_case = {each.case: line for each, line in reversed(source.items())}
    for function in order:
        at = max(at, source.get(function, first_of_case.get(function.case, at or end)))
        places[function] = at
    return places


def updated(lines: list[str], runs: list[Run]) -> list[str]:
    # A prefix that also checks remarks, statistics or errors is the author's.
    foreign = {prefix for run in runs if not find_functions(run.output, False)
               for prefix in run.prefixes}
    runs = [run for run in runs if set(run.prefixes) - foreign]
    prefixes = list(dict.fromkeys(p for run in runs for p in run.prefixes if p not in foreign))
    if not prefixes:
        raise Failure("no RUN line gives a function to `FileCheck %s` under a prefix of its own")
    kept, old = remove_checks(lines, prefixes)
    texts = [kept, *(run.output for run in runs)]
    by_case = len({sum(bool(CASE_END.match(line)) for line in text) for text in texts}) == 1
    source, *printed = (find_functions(text, by_case) for text in texts)

    above: list[list[str]] = [[] for _ in range(len(kept) + 1)]
    unused = dict.fromkeys(prefixes)
    full_lines = any(run.full_lines for run in runs)
    order = merge_orders([list(each) for each in printed])
    for function, line in place(order, source, len(kept)).items():
        bodies = {i: body_of(run.output, printed[i][function])
                  for i, run in enumerate(runs) if function in printed[i]}
        for prefix, body in choose_prefixes(function.name, runs, bodies, prefixes).items():
            earlier = old.get((prefix, pattern_of(body[0], set()).texts[0]))
            above[line] += write_checks(prefix, body, earlier.pop(0) if earlier else [], full_lines)
            unused.pop(prefix, None)
    above[-1] += [UNUSED] * bool(unused) + [f"// {prefix}: {{{{.*}}}}" for prefix in unused]
    merged = [each for checks, text in zip(above, kept) for each in [*checks, text]]
    return [NOTICE, *merged, *above[-1]]
