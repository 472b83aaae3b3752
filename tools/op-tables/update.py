"""Adds a Mesa tree to nirtext's built-in tables as one more release.

The rows of the other releases keep their meaning, because stored files depend on them. Running it
again for a release replaces that release's rows.
"""

from pathlib import Path

from mesa_tree import INTRINSIC_FLAGS, Tree, listed
from op_tables import Row, as_text, items, read, releases_in, spell_releases

Signature = tuple[tuple[str, str], ...]


def order(release: str) -> list[int]:
    return [int(part) for part in release.split(".")]


def inherit(row: Row, known: Row, prints_fp_flags: bool) -> None:
    """Takes over from the name's newest row what a tree does not tell, or tells less well."""
    row["vendor"] = known["vendor"]
    if "fp_flags" in row and not prints_fp_flags:
        row["fp_flags"] = known["fp_flags"]
    if "flags" not in row:
        return
    # These two flags are younger than the intrinsics that they are true of.
    flags = set(items(row["flags"])) | set(items(known["flags"])) & {"subgroup", "quadgroup"}
    row["flags"] = listed(flag for flag in INTRINSIC_FLAGS if flag in flags)
    same_sources = row["num_srcs"] == known["num_srcs"] or not known["uniform"].startswith("src:")
    if row["has_dest"] == known["has_dest"] and same_sources:
        row["uniform"] = known["uniform"]


def merge_rows(old: list[Row], new: list[Row], release: str, before: list[str],
               after: list[str]) -> list[Row]:
    """`before` and `after` list the releases without and with the new one."""
    def signature(row: Row) -> Signature:
        return tuple((heading, row[heading]) for heading in new[0])

    holders = {signature(row): releases_in(row["releases"], before) - {release} for row in old}
    newest = {row["name"]: row for row in reversed(old)}
    prints_fp_flags = any(row.get("fp_flags", "-") != "-" for row in new)
    for row in new:
        if row["name"] in newest:
            inherit(row, newest[row["name"]], prints_fp_flags)
        holders.setdefault(signature(row), set()).add(release)
    merged = [(dict(cells), releases) for cells, releases in holders.items() if releases]
    merged.sort(key=lambda pair: (pair[0]["name"], -max(map(after.index, pair[1]))))
    return [{"name": row["name"], "releases": spell_releases(releases, after)} | row
            for row, releases in merged]


def update(folder: Path, tree: Tree) -> str:
    """Returns the name of the release."""
    release = ".".join(tree.version.split(".")[:2])
    releases = {row["release"]: row for row in read(folder / "releases.tsv")}
    before = list(releases)
    releases[release] = {"release": release, "tables_from": tree.version}
    after = sorted(releases, key=order)
    indices = {row["index"]: row for row in tree.index_rows() + read(folder / "indices.tsv")}
    tables = {"releases.tsv": [releases[name] for name in after],
              "indices.tsv": [indices[name] for name in sorted(indices)]}
    for name, rows in ("alu-ops.tsv", tree.alu_rows()), ("intrinsics.tsv", tree.intrinsic_rows()):
        tables[name] = merge_rows(read(folder / name), rows, release, before, after)
    for name, rows in tables.items():
        (folder / name).write_text(as_text(rows), encoding="utf-8")
    return release
