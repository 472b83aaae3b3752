"""usage: resave.py FILE...

Saves each file as editors and Windows would. opt-run must print what it does for the original."""

import subprocess
import sys

WAYS = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "a byte-order mark": lambda text: text.encode("utf-8-sig"),
    "marks in mid-text": lambda text: text.replace("\n", "\n\ufeff \ufeff").encode(),
    "a colour inside a mark": lambda text: b"\xef\x1b[m\xbb\xbf" + text.encode(),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "tabs for spaces": lambda text: text.replace("    ", "\t").encode(),
    "spaces for tabs": lambda text: text.expandtabs().encode(),
    "no-break spaces": lambda text: text.replace("  ", "\u00a0 ").encode(),
    "colours": lambda text: text.replace("\n", "\x1b[0m\n\x1b[0K\x1b[1;32m").encode(),
    "trailing blanks": lambda text: text.replace("\n", " \t\n").encode(),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n\n")).encode(),
    "no last newline": lambda text: text.rstrip().encode(),
}


def printed(data):
    return subprocess.run(["opt-run"], input=data, stdout=subprocess.PIPE, check=True).stdout


for name in sys.argv[1:]:
    with open(name, encoding="utf-8") as file:
        original = file.read()
    expected = printed(original.encode())
    for way, save in WAYS.items():
        assert printed(save(original)) == expected, f"{name} is misread with {way}"
