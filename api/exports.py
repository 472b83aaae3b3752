"""Writes the linker script that exports what the public headers mark NT_API, and nothing else."""

import pathlib
import re
import sys

DEFINED_BY_PLUGINS = "nt_plugin_init"


def main(headers: list[str], output: str) -> None:
    text = "".join(pathlib.Path(header).read_text() for header in headers)
    names = re.findall(r"^NT_API [^(]*\b(nt_\w+)\(", text, re.MULTILINE)
    exported = "".join(f"    {name};\n" for name in names if name != DEFINED_BY_PLUGINS)
    pathlib.Path(output).write_text(f"{{\n  global:\n{exported}  local: *;\n}};\n")


if __name__ == "__main__":
    main(sys.argv[1:-1], sys.argv[-1])
