#!/usr/bin/env python3
"""Turns the operation tables into C enums, info rows and one static hash table of names.

usage: generate.py TABLE_DIR OUT.h OUT.c
"""

import re
import sys
from dataclasses import dataclass, field
from pathlib import Path

from op_tables import Row, items, read, releases_in

BUILT_IN = [
    ("OP", "PHI", "phi"), ("OP", "CONST", "load_const"), ("OP", "UNDEF", "undefined"),
    ("OP", "DEREF", "deref_var deref_array deref_array_wildcard deref_ptr_as_array "
                    "deref_struct deref_cast"),
    ("OP", "CALL", "call cmat_call_reduce cmat_call_reduce_finish cmat_call_reduce_2x2 "
                   "cmat_call_per_element"),
    ("JUMP", "JUMP", "fall break continue return halt abort goto goto_if"),
    ("INTR", "INTRINSIC", "unknown"),
]
ENUM_PREFIXES = {"alu_type": "TYPE", "atomic_op": "ATOMIC", "sampler_dim": "DIM",
                 "interp_mode": "INTERP", "var_qualifier": "QUALIFIER", "io_flag": "IO"}
SHARED_PREFIX = re.compile(
    "^(MESA_SHADER|INTERP_MODE|VERT_ATTRIB|FRAG_RESULT|VARYING_SLOT|SYSTEM_VALUE)_")
BIT_SETS = {"access", "io_flag", "var_qualifier", "float_controls", "resource_intel"}
FP_FLAGS = {"sz": "NT_PRESERVE_SZ", "inf": "NT_PRESERVE_INF", "nan": "NT_PRESERVE_NAN",
            "exact": "NT_EXACT"}
TEX_WIDTHS = {"4 or 1": "NT_TEX_4_OR_1", "by dim": "NT_TEX_BY_DIM",
              "8 (Buf: 4)": "NT_TEX_DESCRIPTOR"}
HASH_SLOTS = 8192


@dataclass
class Word:
    text: str
    value: int
    releases: str = "NT_ALL_RELEASES"


@dataclass
class Output:
    enums: dict[str, list[tuple[str, int]]] = field(default_factory=dict)
    words: dict[str, list[Word]] = field(default_factory=dict)
    tables: list[str] = field(default_factory=list)


def listed_releases(tables: Path) -> list[str]:
    return [row["release"] for row in read(tables / "releases.tsv")]


def release_bits(cell: str, listed: list[str]) -> int:
    """As an nt_releases."""
    return sum(2 << listed.index(release) for release in releases_in(cell, listed))


def identifier(text: str) -> str:
    return re.sub(r"\W+", "_", SHARED_PREFIX.sub("", text)).strip("_")


def any_of(terms: list[str]) -> str:
    return " | ".join(terms) or "0"


def braces(terms: list[str]) -> str:
    return "{" + (", ".join(terms) or "0") + "}"


def op_flags(row: Row, names: list[str]) -> str:
    vendor = ["vendor"] if row["vendor"] != "-" else []
    derivative = ["derivative"] if re.match("f?dd[xy]", row["name"]) else []
    return any_of([f"NT_{name.upper()}" for name in names + vendor + derivative])


def alu_fields(row: Row) -> Row:
    flags = items(row["properties"]) + ["can_eliminate", "can_reorder"]
    return {
        "kind": "NT_KIND_ALU", "has_dest": "true", "num_srcs": row["num_inputs"],
        "flags": op_flags(row, flags + ["conversion"] * int(row["is_conversion"])),
        "dest_components": row["output_size"], "dest_type": "NT_TYPE_" + row["output_type"],
        "bit_sizes": any_of(items(row["bit_sizes"])),
        "fp_flags": any_of([FP_FLAGS[flag] for flag in items(row["fp_flags"])]),
        "src_components": braces(items(row["input_sizes"])),
        "src_types": braces(["NT_TYPE_" + name for name in items(row["input_types"])]),
    }


def uniformity_fields(cell: str) -> Row:
    if not cell.startswith("src:"):
        return {"uniformity": "NT_UNIFORM_" + cell.replace("-", "never").upper(),
                "uniform_srcs": "0xffff"}
    sources = cell.removeprefix("src:").split(",")
    return {"uniformity": "NT_UNIFORM_SOURCES",
            "uniform_srcs": any_of([f"1 << {s}" for s in sources if s.isdigit()]),
            "uniform_marked_srcs": any_of([f"1 << {s[:-1]}" for s in sources if "?" in s])}


def intrinsic_fields(row: Row) -> Row:
    sizes, indices = row["dest_bit_sizes"], items(row["indices"])
    return uniformity_fields(row["uniform"]) | {
        "kind": "NT_KIND_INTRINSIC", "has_dest": row["has_dest"], "num_srcs": row["num_srcs"],
        "flags": op_flags(row, items(row["flags"])),
        "dest_components": any_of(items(row["dest_components"])),
        "bit_sizes": any_of([size for size in items(sizes) if size.isdigit()]),
        "dest_size_src": sizes[3:] if sizes.startswith("src") else "-1",
        "int_src": row["int_src"].replace("-", "-1"),
        "src_components": braces(items(row["src_components"])),
        "num_indices": str(len(indices)), "indices": braces(["NT_IDX_" + i for i in indices]),
    }


def tex_fields(row: Row) -> Row:
    sampler = row["needs_sampler"] == "1"
    return {"kind": "NT_KIND_TEX", "has_dest": "true",
            "flags": "NT_CAN_ELIMINATE" + " | NT_NEEDS_SAMPLER" * sampler,
            "dest_components": TEX_WIDTHS.get(row["result_components"], row["result_components"]),
            "src_types": braces(["NT_TYPE_" + row["coord_type"], "NT_TYPE_" + row["lod_type"]])}


def collect_ops(tables: Path) -> dict[tuple[str, str, str], list[Row]]:
    """The rows of each operation, newest first, by (set of names, C prefix, name)."""
    ops: dict[tuple[str, str, str], list[Row]] = {}
    listed = listed_releases(tables)
    for prefix, kind, names in BUILT_IN:
        for name in names.split():
            has_dest = kind in ("PHI", "CONST", "UNDEF", "DEREF")
            ops["built_in", prefix, name] = [{
                "kind": "NT_KIND_" + kind, "has_dest": str(int(has_dest)),
                "releases": "NT_ALL_RELEASES", "flags": "NT_CAN_ELIMINATE" if has_dest else "0"}]
    for names, prefix, file, fields in (("alu", "ALU", "alu-ops.tsv", alu_fields),
                                        ("intrinsic", "INTR", "intrinsics.tsv", intrinsic_fields),
                                        ("tex", "TEX", "tex-ops.tsv", tex_fields)):
        for row in read(tables / file):
            releases = release_bits(row["releases"], listed)
            rows = ops.setdefault((names, prefix, row.get("name") or row["op"]), [])
            rows.append(fields(row) | {"releases": str(releases)})
            rows.sort(key=lambda each: -int(each["releases"]))
    return ops


def add_ops(out: Output, tables: Path) -> None:
    ops = collect_ops(tables)
    newest: list[Row] = []
    older: list[Row] = []
    enum = out.enums["nt_op"] = []
    for op, ((names, prefix, name), rows) in enumerate(ops.items()):
        enum.append((f"NT_{prefix}_{identifier(name)}", op))
        out.words.setdefault(names, []).append(Word(name, op))
        for i, row in enumerate(rows):
            (older if i else newest).append(row)
            row.update(op=str(op), name=f'"{name}"', name_length=str(len(name)),
                       older=str(len(ops) + len(older) if i + 1 < len(rows) else 0))
    enum.append(("NT_NUM_OPS", len(ops)))
    for names in ("alu", "intrinsic", "tex"):
        enum.append((f"NT_FIRST_{names.upper()}", out.words[names][0].value))
        enum.append((f"NT_LAST_{names.upper()}", out.words[names][-1].value))
    add_table(out, "const nt_op_info nt_op_infos[]",
              [braces([f".{key} = {value}" for key, value in row.items()])
               for row in newest + older])


def add_table(out: Output, declaration: str, rows: list[str]) -> None:
    out.tables.append(declaration + " = {\n" + "".join(f"    {row},\n" for row in rows) + "};\n")


def add_indices(out: Output, tables: Path) -> None:
    rows = [{"index": "unknown", "key": "-", "form": "text"}] + read(tables / "indices.tsv")
    out.enums["nt_index_key"] = [("NT_IDX_" + row["index"], i) for i, row in enumerate(rows)]
    out.enums["nt_index_key"].append(("NT_NUM_INDEX_KEYS", len(rows)))
    out.words["index"] = [Word(row["index"], i) for i, row in enumerate(rows)]
    out.words["index_key"] = [Word(r["key"], i) for i, r in enumerate(rows) if r["key"] != "-"]
    infos = []
    for row in rows:
        form, _, names = row["form"].partition(":")
        key = "".join(items(row["key"]))
        infos.append(braces(["NT_FORM_" + form.upper(), "NT_NAMES_" + names if names else "0",
                             str(len(key)), f'"{key}"', f'"{row["index"]}"']))
    add_table(out, "const nt_index_info nt_index_infos[]", infos)


def add_tex_srcs(out: Output, tables: Path) -> None:
    rows = read(tables / "tex-srcs.tsv")
    out.enums["nt_tex_src"] = [("NT_TEX_SRC_" + row["kind"], i) for i, row in enumerate(rows)]
    out.enums["nt_tex_src"].append(("NT_NUM_TEX_SRCS", len(rows)))
    out.words["tex_src"] = [Word(row["kind"], i) for i, row in enumerate(rows)]
    add_table(out, "const nt_tex_src_info nt_tex_src_infos[]", [
        braces(["0" if " " in row["type"] else "NT_TYPE_" + row["type"],
                "0" if " " in row["components"] else row["components"].replace("any", "-1"),
                f'"{row["kind"]}"']) for row in rows])


def number(cell: str) -> int:
    return int(cell) if cell.isdigit() else -1


def add_enums(out: Output, tables: Path) -> None:
    kinds: dict[str, list[Row]] = {}
    for row in read(tables / "enums.tsv"):
        kinds.setdefault(row["kind"], []).append(row)
    for kind, rows in kinds.items():
        highest = max(number(row["value"]) for row in rows)
        words = out.words[kind] = []
        for row in rows:
            value = number(row["value"])
            if value < 0:  # Mesa no longer has it, or prints no number: take the next free one.
                value = highest = max(1, highest * 2) if kind in BIT_SETS else highest + 1
            words.append(Word(row["spelling"], value))
        prefix = ENUM_PREFIXES.get(kind, kind.upper())
        out.enums["nt_" + kind] = [(f"NT_{prefix}_{identifier(w.text)}", w.value) for w in words]


def add_releases(out: Output, tables: Path) -> None:
    names = listed_releases(tables)
    out.enums["nt_release"] = [(f"NT_RELEASE_{identifier(n)}", i) for i, n in enumerate(names, 1)]
    out.enums["nt_release"] += [("NT_RELEASE_OLDEST", 1), ("NT_RELEASE_NEWEST", len(names))]
    add_table(out, "const char nt_release_names[][8]", [f'"{name}"' for name in ["", *names]])
    out.enums["nt_feature"] = [("NT_ALL_RELEASES", release_bits("..", names))] + [
        ("NT_FEATURE_" + row["feature"], release_bits(row["releases"], names))
        for row in read(tables / "features.tsv")]


def add_header_keys(out: Output, tables: Path) -> None:
    """A key's value says whether it tells that Mesa wrote the header. A constant key is one that
    its releases print in every shader."""
    rows, listed = read(tables / "header-keys.tsv"), listed_releases(tables)
    out.words["header_key"] = [
        Word(row["key"], int(row["tells"]), str(release_bits(row["releases"], listed)))
        for row in rows]
    out.words["constant_header_key"] = [
        Word(row["key"], 0, str(release_bits(row["always"], listed)))
        for row in rows if row["always"] != "-"]


def hash_name(names: int, text: str) -> int:
    """Must agree with hash_name in lookup.c."""
    value = names
    for byte in text.encode():
        value = (value * 33 + byte) & 0xffffffff
    return (value * 0x9e3779b1 & 0xffffffff) >> 19


def add_words(out: Output) -> None:
    out.enums["nt_names"] = [("NT_NAMES_" + names, i) for i, names in enumerate(out.words)]
    slots = [0] * HASH_SLOTS
    rows: list[str] = []
    texts: list[str] = []
    starts, offset = [0], 0
    for names, words in enumerate(out.words.values()):
        for word in words:
            rows.append(braces([str(n) for n in
                                (word.value, word.releases, offset, len(word.text), names)]))
            texts.append(f'"{word.text}\\0"')
            offset += len(word.text) + 1
            slot = hash_name(names, word.text)
            while slots[slot]:
                slot = (slot + 1) % HASH_SLOTS
            slots[slot] = len(rows)
        starts.append(len(rows))
    if len(rows) > HASH_SLOTS * 3 // 4:
        sys.exit("too many names: widen the hash here and in lookup.c")
    add_table(out, "const nt_word nt_all_words[]", rows)
    add_table(out, "const uint16_t nt_word_starts[]", [str(start) for start in starts])
    add_table(out, "const uint16_t nt_word_slots[]", [str(slot) for slot in slots])
    out.tables.append("const char nt_word_texts[] =\n" + "\n".join(texts) + ";\n")


def main(tables: str, header: str, source: str) -> None:
    out = Output()
    for add in (add_releases, add_ops, add_indices, add_tex_srcs, add_enums, add_header_keys):
        add(out, Path(tables))
    add_words(out)
    notice = "/* Made by ir/ops/generate.py. */\n"
    Path(header).write_text(notice + "#pragma once\n" + "".join(
        f"\ntypedef enum {name} {{\n" + "".join(f"    {key} = {value},\n" for key, value in values)
        + f"}} {name};\n" for name, values in out.enums.items()))
    Path(source).write_text(notice + '#include "ir/ops/ops.h"\n\n' + "\n".join(out.tables))


if __name__ == "__main__":
    main(*sys.argv[1:])
