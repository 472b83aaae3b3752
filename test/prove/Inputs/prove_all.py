"""usage: prove_all.py NIR-PROVE

The full proof: nothing built in is refuted or unknown, and nine rules in ten are proved."""

import collections
import json
import subprocess
import sys

run = subprocess.run([sys.argv[1], "-json"], stdout=subprocess.PIPE, encoding="utf-8", check=False)
counts = collections.Counter()
for claim in map(json.loads, run.stdout.splitlines()):
    counts[claim["kind"], claim["verdict"]] += 1
    if "detail" in claim:
        print("{name}: {verdict}: {detail}".format(**claim))
for (kind, verdict), count in sorted(counts.items()):
    print(kind, verdict, count)
assert run.returncode == 0
assert {verdict for _, verdict in counts} <= {"proved", "tested"}
assert counts["rule", "proved"] >= 9 * counts["rule", "tested"] > 0
