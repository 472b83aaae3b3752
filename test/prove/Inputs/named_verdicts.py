"""Reads the JSON of nir-prove, and checks that each rule's name ends with its verdict."""

import json
import sys

claims = list(map(json.loads, sys.stdin))
wrong = [claim for claim in claims if not claim["name"].endswith("-" + claim["verdict"])]
assert claims and not wrong, "\n".join(map(str, wrong))
