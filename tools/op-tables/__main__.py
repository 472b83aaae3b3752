"""Prints the opcodes, intrinsics and indices of a Mesa source tree, as a table for -ops."""

import argparse
import sys
from pathlib import Path

from mesa_tree import Tree
from op_tables import as_text
from update import update


def parse_flags() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="nir-op-tables", description=__doc__, add_help=False, allow_abbrev=False,
        epilog="It runs the tree's own nir_opcodes.py and nir_intrinsics.py. "
               "Example: nir-op-tables ~/mesa > mine.tsv && opt-run -ops=mine.tsv app.log")
    parser.add_argument("mesa", type=Path, metavar="MESA", help="The top folder of the source")
    parser.add_argument("-update", "--update", type=Path, metavar="DIR",
                        help="Add it as a release to the built-in tables in nirtext's ir/ops")
    parser.add_argument("-h", "-help", "--help", action="help", help="Show this help")
    parser.add_argument("-version", "--version", action="version", help="Show the version",
                        version="nir-op-tables (nirtext) @VERSION@")
    try:
        return parser.parse_args()
    except SystemExit as stop:  # Bad usage is status 1 in all our tools, and 2 in argparse.
        sys.exit(1 if stop.code else 0)


def main() -> None:
    flags = parse_flags()
    if not (flags.mesa / "src/compiler/nir/nir_opcodes.py").is_file():
        sys.exit(f"nir-op-tables: error: {flags.mesa} is not a Mesa source tree: "
                 "it has no src/compiler/nir/nir_opcodes.py")
    try:
        tree = Tree(flags.mesa)
        if flags.update:
            print(f"the tables in {flags.update} now have Mesa {update(flags.update, tree)}")
        else:
            tables = [tree.index_rows(), tree.alu_rows(), tree.intrinsic_rows()]
            print(f"# Mesa {tree.version}", *map(as_text, tables), sep="\n", end="")
    except Exception as error:  # The tree's scripts are being edited, and can fail in any way.
        sys.exit(f"nir-op-tables: error: {flags.mesa}: {type(error).__name__}: {error}")


if __name__ == "__main__":
    main()
