"""The format of the .tsv files in this folder, for generate.py and nir-op-tables."""

import csv
from pathlib import Path

Row = dict[str, str]


def read(path: Path) -> list[Row]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def as_text(rows: list[Row]) -> str:
    """The headings are the keys of the first row."""
    lines = [list(rows[0])] + [[row[heading] for heading in rows[0]] for row in rows]
    return "".join("\t".join(cells) + "\n" for cells in lines)


def items(cell: str) -> list[str]:
    return [] if cell == "-" else cell.split(",")


def releases_in(cell: str, listed: list[str]) -> set[str]:
    """Reads `..24.0,25.2,26.2..`. An open end takes in the releases that are listed later."""
    found: set[str] = set()
    for item in items(cell):
        since, dots, until = item.partition("..")
        last = (until or listed[-1]) if dots else since
        found.update(listed[listed.index(since or listed[0]):listed.index(last) + 1])
    return found


def spell_releases(releases: set[str], listed: list[str]) -> str:
    runs: list[list[str]] = [[]]
    for release in listed:
        if release in releases:
            runs[-1].append(release)
        elif runs[-1]:
            runs.append([])

    def spell(run: list[str]) -> str:
        since = "" if run[0] == listed[0] else run[0]
        until = "" if run[-1] == listed[-1] else run[-1]
        return since if since and since == until else f"{since}..{until}"

    return ",".join(spell(run) for run in runs if run)
