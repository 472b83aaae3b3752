"""usage: resave.py RULES

Saves the file as editors would. nir-prove must say what it does for the original."""

import gzip
import subprocess
import sys

WAYS = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "a byte-order mark": lambda text: text.encode("utf-8-sig"),
    "tabs": lambda text: text.replace("    ", "\t").encode(),
    "no-break spaces": lambda text: text.replace(", ", ",\u00a0").encode(),
    "trailing blanks": lambda text: text.replace("\n", " \t\n").encode(),
    "no last newline": lambda text: text.rstrip().encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


def verdicts(data):
    return subprocess.run(["nir-prove", "-time-limit=0", "-tests=64", "-"], input=data,
                          stdout=subprocess.PIPE, check=True).stdout


with open(sys.argv[1], encoding="utf-8") as file:
    original = file.read()
expected = verdicts(original.encode())
for way, save in WAYS.items():
    assert verdicts(save(original)) == expected, f"misread with {way}"
