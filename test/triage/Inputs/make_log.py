"""make_log.py FILE CASE: prints the log that the case describes in short.

A case starts at `=== NAME`. In it, `--- PASS | STAGE HASH | HEADER LINE...` starts a dump, whose
instructions follow, and `>>> TEXT` is a line between dumps. Only lines that start with two blanks
belong to a case, so the cases can stand in a lit test."""

import sys

STAGES = {"vs": "VERTEX", "fs": "FRAGMENT", "cs": "COMPUTE"}


def main(path, wanted):
    case, is_open = None, False
    for line in open(path, encoding="utf-8"):
        if not line.startswith("  "):
            continue
        mark, _, rest = line.strip().partition(" ")
        if mark in ("===", "---", ">>>") and is_open:
            print("}\n")
            is_open = False
        case = rest if mark == "===" else case
        if case != wanted or mark == "===":
            continue
        if mark == "---":
            name, whose, *header = (part.strip() for part in rest.split("|"))
            stage, source = whose.split()
            print(name, f"shader: MESA_SHADER_{STAGES[stage]}",
                  f"source_blake3: {{0x{source * 8}{', 0x00000001' * 7}}}", *header,
                  "decl_function main () (entrypoint)\n", "impl main {", sep="\n")
            is_open = True
        else:
            print(rest if mark == ">>>" else "    " + line.strip())
    if is_open:
        print("}")


if __name__ == "__main__":
    main(*sys.argv[1:])
