"""cycles.py LIBRARY: prints each cycle of calls among more than four files of exec/."""

import collections
import subprocess
import sys

LIMIT = 4


def read_calls(library):
    """From each object file of exec/ to those whose symbols it uses."""
    homes, uses = {}, collections.defaultdict(set)
    listing = subprocess.run(["nm", "-A", "-P", "-g", library], check=True, text=True,
                             capture_output=True).stdout
    for line in listing.splitlines():
        place, _, rest = line.rpartition(": ")
        file = place.rstrip("]").rpartition("[")[2].rpartition("/")[2]
        symbol, kind = rest.split()[:2]
        if file.startswith("exec_"):
            if kind == "U":
                uses[file].add(symbol)
            else:
                homes[symbol] = file
    return {file: {homes[symbol] for symbol in uses[file] if symbol in homes}
            for file in set(homes.values())}


def reached_from(file, calls):
    reached, pending = set(), [file]
    while pending:
        new = calls[pending.pop()] - reached
        reached |= new
        pending += new
    return reached


def main(library):
    calls = read_calls(library)
    reach = {file: reached_from(file, calls) for file in calls}
    for cycle in {frozenset(other for other in reach[file] if file in reach[other])
                  for file in calls}:
        if len(cycle) > LIMIT:
            print("cycle:", *sorted(cycle))
    print(f"{len(calls)} files")


main(sys.argv[1])
