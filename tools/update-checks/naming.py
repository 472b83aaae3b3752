"""Names FileCheck's variables. They keep the names they had, so that a small change to the output
is a small change to the test."""

from collections import Counter, defaultdict, deque

from patterns import DEFINITION, Pattern, canonical


def colourings(patterns: list[Pattern]) -> list[dict[str, int]]:
    """Fingerprints of each reference: by its definition, then by ever more of the lines it is in,
    of what those lines refer to, and, for a block, of what it holds."""
    colours = {}
    for pattern in patterns:
        if pattern.references and DEFINITION.match(
                pattern.texts[0].strip() + (" b0:" if pattern.texts[1] == ":" else " %0 = x")):
            colours[pattern.references[0]] = hash(tuple(text.strip() for text in pattern.texts))
    rounds = [colours]
    for _ in range(3):
        seen_in: dict[str, list[int]] = {each: [] for each in colours}
        lines = [hash((*map(str.strip, pattern.texts), *map(colours.get, pattern.references)))
                 for pattern in patterns]
        for i, pattern in enumerate(patterns):
            is_label = pattern.texts[-1] == ":"
            for place, each in enumerate(pattern.references):
                if each in seen_in:
                    seen_in[each].append(hash((place, *lines[i - is_label:i + 1 + is_label])))
        colours = {each: hash(tuple(found)) for each, found in seen_in.items()}
        rounds.append(colours)
    return rounds


def inherit_names(new: list[Pattern], old: list[Pattern]) -> dict[str, str]:
    """Pairs references with old variables, those with the most alike surroundings first, and
    those that are equally alike in the order of the text."""
    names: dict[str, str] = {}
    for ours, theirs in reversed(list(zip(colourings(new), colourings(old)))):
        taken = set(names.values())
        free: dict[int, deque[str]] = defaultdict(deque)
        for each, colour in theirs.items():
            if each not in taken:
                free[colour].append(each)
        for each, colour in ours.items():
            if each not in names and free[colour]:
                names[each] = free[colour].popleft()
    return names


def choose_names(stems: dict[str, str], new: list[Pattern], old: list[Pattern]) -> dict[str, str]:
    if canonical(new) == canonical(old):
        return {ours: theirs for a, b in zip(new, old)
                for ours, theirs in zip(a.references, b.references)}
    names = inherit_names(new, old)
    taken = set(names.values())
    counts: Counter[str] = Counter()
    for reference, stem in stems.items():
        while reference not in names:
            name = stem + (str(counts[stem]) if counts[stem] or stem == "B" else "")
            counts[stem] += 1
            if name not in taken:
                taken.add(names.setdefault(reference, name))
    return names
