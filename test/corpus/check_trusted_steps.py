#!/usr/bin/env python3
"""Plants faults in the steps of real logs that nir-bisect takes on trust: each must be named.

A fault changes one opcode or drops one store in the step's second dump. It is put only in kinds of
instruction that the step has left as common as they were, so it is not in the new offsets or
handles. It counts only if nir-check tells the edited dump from the real one."""

import collections
import json
import lzma
import random
import re

import harness

WRONG = {"fadd": "fmul", "fmul": "fadd", "fmin": "fmax", "fmax": "fmin", "ffma": "flrp",
         "fneg": "fabs", "frcp": "fsqrt", "frsq": "fsqrt", "fsat": "fneg", "flt": "fge",
         "fge": "flt", "ieq": "ine", "ine": "ieq", "ult": "uge", "ilt": "ige", "ixor": "ior",
         "ior": "ixor", "iand": "ior", "ushr": "ishl", "umin": "umax", "imul": "iadd",
         "iadd": "ixor", "isub": "iadd", "u2f32": "i2f32"}
OPERATION = re.compile(r"^ *(?:.*? = (\w+)\b|(@store_\w+)).*\n", re.M)
TRIES = 4


def counts(text):
    return collections.Counter(found[1] or found[2] for found in OPERATION.finditer(text))


def mutants(before, after, rng):
    old, new = counts(before), counts(after)
    sites = [found for found in OPERATION.finditer(after)
             if (found[2] or found[1] in WRONG)
             and old[found[1] or found[2]] == new[found[1] or found[2]]]
    for site in rng.sample(sites, min(len(sites), TRIES)):
        line = "" if site[2] else site[0].replace(f"= {site[1]}", f"= {WRONG[site[1]]}", 1)
        yield site[0].strip(), after[:site.start()] + line + after[site.end():]


def judge(check, folder, name, before, after):
    (folder / "pair.log").write_text(f"nir_opt_dce\n{before}{name}\n{after}")
    return json.loads(check.run("nir-bisect", "-json", "-j=1", folder / "pair.log").stdout)


def plant(check, log, dump, name, folder):
    """What became of a fault in that step: "named", "trusted" or "not checked"; or None."""
    check.run("nir-bisect", "-j=1", f"-dump={dump}", "-o", folder, log)
    before, after = ((folder / f"{side}.nir").read_text() for side in ("before", "after"))
    # Linking shows only in the whole log.
    if not judge(check, folder, name, before, after)["trusted"]:
        return None
    for line, mutant in mutants(before, after, random.Random(f"{log.name} {dump}")):
        (folder / "mutant.nir").write_text(mutant)
        if check.run("nir-check", "-solver=none", "-driver", folder / "after.nir",
                     folder / "mutant.nir").returncode != 3:
            continue
        report = judge(check, folder, name, before, mutant)
        fate = ("named" if report["first_bad"] else
                "not checked" if report["unchecked"] else "trusted")
        return fate, f"{log.name} -dump={dump} {name}: {line[:80]}"
    return None


def check_log(check, log):
    report = json.loads(check.run("nir-bisect", "-json", "-j=1", "-keep-going", log).stdout)
    folder = check.scratch / log.name
    text = lzma.decompress(log.read_bytes()).decode(errors="replace")
    names = re.findall(r"^(.*)\nshader: ", "\n" + text, re.M)
    return [plant(check, log, dump, names[dump - 1], folder) for dump in report["on_trust"]]


def main():
    check = harness.Check(__doc__)
    logs = check.sample(check.files("driver-logs/*/clean/*.xz"), 5)
    fates = collections.defaultdict(list)
    for found in check.map(lambda log: check_log(check, log), logs):
        for fate, where in filter(None, found):
            fates[fate].append(where)
    total = sum(map(len, fates.values()))
    check.at_least("faults planted", total, len(logs))
    check.at_least(f"faults named, {len(fates['named'])} of {total}; percent",
                   round(100 * len(fates["named"]) / max(total, 1), 1), 90)
    check.at_most(f"faults still trusted, {len(fates['trusted'])}; percent",
                  round(100 * len(fates["trusted"]) / max(total, 1), 1), 3)
    for fate in ("trusted", "not checked"):
        check.note("\n".join(f"{fate}: {where}" for where in fates[fate]))
    check.finish()


if __name__ == "__main__":
    main()
