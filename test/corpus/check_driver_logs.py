#!/usr/bin/env python3
"""Bisects the logs of Mesa 26.1's drivers: no clean log may alarm, nearly every step must be
checked, and a planted fault must be named at its own dump."""

import argparse
import collections
import csv
import json
import pathlib
import re

import harness

SEEDS = 3
# Of the faulty logs, the share that may go without a bad dump: 5 of 55.
MAY_BE_MISSED = 5 / 55
# By the end of a faulty log's name, what the first wrong value must be in the dump before and in
# the guilty one. These are model-labelled, from the faults' descriptions and the dumps.
WRONG_VALUES = {
    "add64-carry": ("^64 .* iadd", "pack_64"),
    "cse-base": ("@load_", "@load_"),
    "descriptor-index": ("txl|tex ", "txl|tex "),
    "export-swap": ("@store_output", "@export_amd"),
    "ffma-negate": ("fadd", "ffma"),
    "global-base": ("@store_global", "@store_global_amd"),
    "hoist-load": ("@load_ssbo", "@load_ssbo"),
    "io-mask": ("@store_deref", "@store_output"),
    "merge-alias": ("@load_ssbo", "x2 .*@load_ssbo"),
    "merge-start": ("@load_", "mov|@load_"),
    "offset-lost": ("@load_shared", "@load_shared"),
    "preamble-overlap": ("", "@load_preamble"),
    "push-base": ("@load_ubo", "@load_push"),
    "push-word": ("@load_push", "@load_push"),
    "scan-inclusive": ("bit_count_exclusive", "bit_count|mbcnt|iadd"),
    "select-swap": ("phi", "bcsel"),
    "sink-load": ("@load_ssbo", "@load_ssbo"),
    "ssbo-shift": ("@store_ssbo", "@store_ssbo_ir3"),
    "widen-zero": ("^8 ", "i2i8"),
    "iris-cutout": ("@load_uniform", "@load_ubo"),
    "iris-gbuffer": ("DATA1", "^$"),
    "iris-phong": (r"ffma .*\.y", r"ffma .*\.x"),
    "iris-shadow": (r"mov .*\.[zw]", r"mov .*\.[zw]"),
    "radeonsi-march": ("DEPTH", "^$"),
    "radeonsi-shadow": ("projector", "tex "),
    "radeonsi-terrain": ("fadd|ffma", "ffma"),
    "radeonsi-ubo-lights": ("@load_ubo", "mov|@load_ubo"),
    "radeonsi-varyings": ("@load_interpolated_input", "vec4|@load_interpolated_input"),
    "softpipe-clip-distance": ("@load_ubo_vec4", "@load_ubo_vec4"),
    "softpipe-cutout": ("fmul|bcsel", ""),
}
SMALL_PAIR = 25


def own_flags():
    flags = argparse.ArgumentParser(add_help=False)
    flags.add_argument("--only", metavar="REGEX",
                       help="take all logs whose path has this: 'clean/radv', 'buggy/.*-queue'")
    flags.add_argument("--seeds", type=int, help=f"for the clean logs; {SEEDS} with --full, else 1")
    flags.add_argument("--logs", type=pathlib.Path, metavar="DIR",
                       help="take the clean logs DIR/DRIVER-NAME.log[.xz], and none of the corpus")
    flags.add_argument("--at-answer", action="store_true",
                       help="of a faulty log, judge only the guilty dump, which is much quicker")
    flags.add_argument("--explain", action="store_true",
                       help="even with --at-answer, test the first wrong value and reduce the pair")
    flags.add_argument("--kinds", type=int, default=20, metavar="N",
                       help="list the N commonest kinds of unchecked step")
    flags.add_argument("--save", type=pathlib.Path, metavar="DIR", help="keep each log's JSON here")
    return flags


def choose(check, items, count, path=lambda item: item):
    if check.args.only:
        return [item for item in items if re.search(check.args.only, str(path(item)))]
    return check.sample(items, count)


def bisect(check, log, *flags):
    run = check.run("nir-bisect", "-json", "-j=1", *flags, log, timeout=900)
    name = re.sub(r"\.log(\.xz)?$", "", log.name)
    if check.args.save:
        check.args.save.mkdir(parents=True, exist_ok=True)
        (check.args.save / f"{log.parent.name}-{name}.json").write_text(run.stdout)
    report = {"summary": f"status {run.returncode}: {run.stderr[-200:]}", "listed": [],
              "first_bad": None, "checked": 0, "trusted": 0, "unchecked": 0}
    report.update(json.loads(run.stdout or "{}"))
    report.update(status=run.returncode, name=name, driver=name.split("-")[0])
    return report


def bad_steps(report):
    later = [step for step in report["listed"] if step["verdict"] != "not checked"]
    return ([report["first_bad"]] if report["first_bad"] else []) + later


def describe(report, step):
    return f"{report['name']} -dump={step['dump']} {step['pass']}: {step['reason']}"


def note_unchecked(check, reports):
    kinds = collections.defaultdict(list)
    for report in reports:
        for step in report["listed"]:
            if step["verdict"] == "not checked":
                reason = re.sub(r"\d+", "N", step["reason"])
                kinds[f"{step['pass']}: {reason}"].append(f"{report['name']} -dump={step['dump']}")
    for kind, places in sorted(kinds.items(), key=lambda item: -len(item[1]))[:check.args.kinds]:
        check.note(f"{len(places)} not checked after {kind} ({places[0]})")


def check_clean(check, logs):
    seeds = range(check.args.seeds or (SEEDS if check.full else 1))

    def run(job):
        seed, log = job
        return dict(bisect(check, log, "-keep-going", f"-seed={seed}"), seed=seed)

    reports = check.map(run, [(seed, log) for seed in seeds for log in logs])
    alarms = [f"{describe(r, step)} (-seed={r['seed']})" for r in reports for step in bad_steps(r)]
    alarms += [f"{r['name']}: {r['summary']}" for r in reports if r["status"] not in (0, 2, 3)]
    check.expect(not alarms, f"alarms in {len(reports)} runs on clean logs: {len(alarms)}")
    check.note("\n".join(alarms))
    reports = reports[:len(logs)]
    for driver in sorted({report["driver"] for report in reports}):
        checked, trusted, unchecked = (sum(r[key] for r in reports if r["driver"] == driver)
                                       for key in ("checked", "trusted", "unchecked"))
        share = round(100 * (checked + trusted) / max(checked + trusted + unchecked, 1), 1)
        # One or two logs of a driver say less than all of them.
        check.at_least(f"{driver}: {checked} steps checked, {trusted} trusted, {unchecked} not; "
                       "percent", share, 95 if check.full or check.args.only else 88)
    note_unchecked(check, reports)


def read_answers(check):
    answers = []
    for path in check.files("driver-logs/*/answers.tsv"):
        with open(path, encoding="utf-8") as table:
            answers += [dict(row, log=path.parent / row["file"])
                        for row in csv.DictReader(table, delimiter="\t")]
    return answers


def names_wrong_value(report):
    first = report["first_bad"].get("check", {}).get("first_wrong")
    patterns = next(pair for end, pair in WRONG_VALUES.items() if report["name"].endswith(end))
    return first and all(re.search(pattern, (first[side] or {}).get("instruction", ""))
                         for pattern, side in zip(patterns, ("before", "after")))


def count_instructions(path):
    return len(re.findall(r"^ +(?:(?:con |div )?\d\S* +%|@|break|continue|return|halt|call)",
                          path.read_text(), re.M))


def check_explanations(check, reports, total):
    named = [report for report in reports if names_wrong_value(report)]
    small = []
    for report in named:
        pair = list((check.scratch / report["name"]).glob("reduced-*.nir"))
        if len(pair) == 2 and max(map(count_instructions, pair)) <= SMALL_PAIR:
            small.append(report)
    check.note("\n".join(f"another value is named: {r['name']}" for r in reports if r not in named))
    check.note("\n".join(f"a larger pair: {r['name']}" for r in named if r not in small))
    check.at_least(f"{len(named)} name the wrong value; of those, reduced to {SMALL_PAIR} a side",
                   len(small), total * 20 // 55)


def check_faults(check, answers):
    def run(answer):
        flags = [f"-dump={answer['dump']}"] if check.args.at_answer else []
        if not check.args.at_answer or check.args.explain:
            flags += ["-o", check.scratch / answer["log"].name.partition(".")[0]]
        return bisect(check, answer["log"], *flags)

    missed, misplaced = [], []
    reports = check.map(run, answers)
    for answer, report in zip(answers, reports):
        dump, bad = int(answer["dump"]), report["first_bad"]
        if not bad:
            why = [step["reason"] for step in report["listed"] if step["dump"] == dump]
            missed.append(f"{report['name']} -dump={dump} {answer['pass']}: "
                          f"{why[0] if why else report['summary']}")
        elif bad["dump"] != dump:
            misplaced.append(f"{describe(report, bad)}; expected dump {dump}")
    check.none(f"other dumps blamed among {len(answers)} faulty logs", misplaced)
    allowed = max(round(len(answers) * MAY_BE_MISSED), 1)
    check.at_least("faults named", len(answers) - len(missed) - len(misplaced),
                   len(answers) - allowed)
    check.note("\n".join(f"missed: {line}" for line in missed))
    if not check.args.at_answer or check.args.explain:
        check_explanations(check, [report for report in reports if report["first_bad"]],
                           len(answers))


def main():
    check = harness.Check(__doc__, own_flags())
    if check.args.logs:
        check.full = True
        logs, answers = sorted(check.args.logs.glob("*-*.log*")), []
    else:
        logs, answers = check.files("driver-logs/*/clean/*.xz"), read_answers(check)
    logs = choose(check, logs, 8)
    answers = choose(check, answers, 6, lambda answer: answer["log"])
    if not logs and not answers:
        check.expect(False, "no log was chosen")
    if logs:
        check_clean(check, logs)
    if answers:
        check_faults(check, answers)
    check.finish()


if __name__ == "__main__":
    main()
