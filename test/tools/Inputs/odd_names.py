"""Gives each tool's -json a file, and a function, whose names are not UTF-8."""

import json
import pathlib
import subprocess

# Latin-1, a good character, an overlong form, a surrogate, and a character that is cut short.
NAME = b'caf\xe9 \xe2\x82\xac \xc0\xaf \xed\xa0\x80 "\\\t\xf0\x9f'
READ = 'caf\xe9 \u20ac \xc0\xaf \xed\xa0\x80 "\\\t\xf0\x9f'
WRONG = "-pass=algebraic<rules=wrong.rules>"

for name in ["halve.nir", "wrong.rules"]:
    with open(NAME + name.encode(), "wb") as file:
        file.write(pathlib.Path(name).read_bytes().replace(b"main", b"m\xe4in"))
shader, rules = NAME + b"halve.nir", NAME + b"wrong.rules"
for command in [["opt-run", WRONG, "-check", shader], ["nir-bisect", WRONG, shader],
                ["nir-report", WRONG, shader], ["nir-check", shader, "shifted.nir"],
                ["nir-check", NAME, shader], ["nir-prove", "-time-limit=0", rules],
                ["nir-fuzz", "-pass=exec<cmd=false>", "-count=1", "-no-reduce", "-o", NAME + b"d"]]:
    output = subprocess.run([*command, "-json"], capture_output=True).stdout.decode("utf-8")
    first = json.JSONDecoder().raw_decode(output)[0]
    assert json.dumps(READ)[1:-1] in json.dumps(first), (command, first)
