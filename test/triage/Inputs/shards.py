"""shards.py BUILD: two shards together must count what the whole campaign does."""

import collections
import json
import subprocess
import sys


def counts(*flags):
    command = [f"{sys.argv[1]}/nir-fuzz", "-count=140", "-seed=5", "-size=40", "-json", *flags]
    report = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    found = collections.Counter({key: report[key] for key in ("shaders", "same", "unchanged")})
    found.update({row["name"]: row["fired"] for row in report["passes"]})
    return +found


assert counts("-j2") == counts("-shard=1/2", "-j1") + counts("-shard=2/2", "-j1")
