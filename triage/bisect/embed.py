"""Turns a file into a C array that ends in a zero: embed.py NAME INPUT OUTPUT.

A line `@INCLUDE FILE@` is replaced by that file, from the input's folder."""

import re
import sys
from pathlib import Path


def main() -> None:
    name, source, header = sys.argv[1:]
    data = re.sub(rb"(?m)^@INCLUDE (.*)@\n",
                  lambda line: Path(source).with_name(line[1].decode()).read_bytes(),
                  Path(source).read_bytes()) + b"\0"
    rows = (",".join(map(str, data[at:at + 24])) for at in range(0, len(data), 24))
    body = ",\n".join(rows)
    Path(header).write_text(f"static const unsigned char {name}[] = {{\n{body}}};\n")


if __name__ == "__main__":
    main()
