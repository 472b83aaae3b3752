#!/usr/bin/env python3
"""Bisects whole driver logs: each planted fault must be named, and no clean log may alarm."""

import collections
import csv
import json
import pathlib
import re
import resource
from typing import Any, Dict, List

import harness

SEEDS = 5
RELEASED = "first bad dump: 25 after nir_opt_constant_folding (line 2398): differs"
Report = Dict[str, Any]


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def bisect(check: harness.Check, log: pathlib.Path, seed: int = 0) -> Report:
    start = cpu_seconds()
    run = check.run("nir-bisect", "-json", f"-seed={seed}", f"-j={check.jobs}", log, timeout=600)
    report: Report = {"summary": f"status {run.returncode}: {run.stderr[-200:]}", "listed": []}
    report.update(json.loads(run.stdout or "{}"))
    report.update(status=run.returncode, seconds=cpu_seconds() - start,
                  name=f"{log.parent.name}/{log.name} -seed={seed}")
    return report


def is_right(report: Report, answer: Dict[str, str]) -> bool:
    if answer["difficulty"] == "needs-layout":
        listed = [step["dump"] for step in report["listed"]]
        return report["status"] == 0 and int(answer["dump"]) in listed
    status, verdict = (2, "invalid") if answer["class"] == "invalid-ir" else (3, "differs")
    line = "first bad dump: {dump} after {pass} (line {line}): ".format(**answer) + verdict
    return (report["status"], report["summary"]) == (status, line)


def check_faults(check: harness.Check) -> None:
    with open(check.corpus / "logs/answers.tsv", encoding="utf-8") as table:
        answers = check.sample(list(csv.DictReader(table, delimiter="\t")), 9)
    wrong = []
    for answer in answers:
        report = bisect(check, check.corpus / f"logs/buggy/{answer['case']}.log.xz")
        if not is_right(report, answer):
            wrong.append(f"{report['name']}: {report['summary']}; expected dump {answer['dump']}")
    check.none(f"wrong answers among {len(answers)} faulty logs", wrong)
    summary = bisect(check, check.corpus / "logs/released/01.log.xz")["summary"]
    check.expect(summary == RELEASED, f"the fault of Mesa 24.0.3: {summary}")


def note_unchecked(check: harness.Check, reports: List[Report]) -> None:
    kinds = collections.defaultdict(list)
    for report in reports:
        for step in report["listed"]:
            reason = re.sub(r"\d+", "N", step["reason"])
            kinds[f"{step['pass']}: {reason}"].append(f"{report['name']} -dump={step['dump']}")
    for kind, places in sorted(kinds.items(), key=lambda item: -len(item[1]))[:20]:
        check.note(f"{len(places)} not checked after {kind} ({places[0]})")


def percent_checked(reports: List[Report]) -> float:
    checked: int = sum(report.get("checked", 0) + report.get("trusted", 0) for report in reports)
    unchecked: int = sum(report.get("unchecked", 0) for report in reports)
    return round(100 * checked / max(checked + unchecked, 1), 1)


def check_clean(check: harness.Check) -> None:
    logs = check.sample(check.files("logs/clean/*.xz", "logs/unfaulted/*.xz"), 6)
    seeds = range(SEEDS if check.full else 1)
    reports = [bisect(check, log, seed) for seed in seeds for log in logs]
    check.none(f"alarms in {len(reports)} runs on clean logs",
               [f"{r['name']}: {r['summary']}" for r in reports if r["status"]])
    check.at_least("percent of changing steps checked", percent_checked(reports), 90)
    # The driver's own small shaders would drown the application's in that figure.
    short = [report for report in reports if report.get("dumps", 0) < 1000]
    check.note(f"{percent_checked(short)} percent in logs without the driver's own shaders")
    note_unchecked(check, reports[:len(logs)])
    reports.sort(key=lambda report: float(report["seconds"]))
    check.note(f"CPU seconds per log: median {reports[len(reports) // 2]['seconds']:.2f}, "
               f"most {reports[-1]['seconds']:.2f} ({reports[-1]['name']})")


def main() -> None:
    check = harness.Check(__doc__)
    check_faults(check)
    check_clean(check)
    check.finish()


if __name__ == "__main__":
    main()
