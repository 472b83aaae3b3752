"""textmate.py GRAMMAR FILE: prints each token with its scope, for a grammar of `match` rules."""

import json
import pathlib
import re
import sys

rules = json.loads(pathlib.Path(sys.argv[1]).read_text())["patterns"]
for line in pathlib.Path(sys.argv[2]).read_text().splitlines():
    at = 0
    while True:
        matches = [(re.compile(rule["match"]).search(line, at), rule) for rule in rules]
        matches = [each for each in matches if each[0]]
        if not matches:
            break
        match, rule = min(matches, key=lambda each: each[0].start())
        for group, scope in {"0": rule, **rule.get("captures", {})}.items():
            if "name" in scope and match[int(group)]:
                print(scope["name"], match[int(group)])
        at = match.end()
