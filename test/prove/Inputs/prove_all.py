"""usage: prove_all.py NIR-PROVE [STEP]

The full proof: nothing built in is refuted or unknown, and nine rules in ten are proved.
With STEP, it takes one claim in so many."""

import collections
import json
import subprocess
import sys


def judge(*flags):
    return subprocess.run([sys.argv[1], "-json", "-no-cache", *flags], stdout=subprocess.PIPE,
                          encoding="utf-8", check=False)


only = []
if len(sys.argv) > 2:
    listed = judge("-time-limit=0", "-tests=1").stdout.splitlines()
    only = [f"-only={json.loads(line)['name']}" for line in listed[::int(sys.argv[2])]]
run = judge(*only)
counts = collections.Counter()
for claim in map(json.loads, run.stdout.splitlines()):
    counts[claim["kind"], claim["verdict"]] += 1
    if "detail" in claim:
        print("{name}: {verdict}: {detail}".format(**claim))
for (kind, verdict), count in sorted(counts.items()):
    print(kind, verdict, count)
assert run.returncode == 0
assert {verdict for _, verdict in counts} <= {"proved", "tested"}
assert counts["rule", "proved"] > 9 * counts["rule", "tested"]
