"""second_opinion.py TEST_PASSES: runs our tests of the five core passes with Mesa's pass too.

Each shader goes through both under -check, with the options of its RUN lines. A line is printed
wherever Mesa's pass is not "same", or leaves other instructions than ours, or others in a loop.
"""

import collections
import pathlib
import re
import subprocess
import sys

# Our option: its default, and Mesa's name for it. Options that Mesa lacks are not here.
PASSES = {
    "from-ssa": ("nir_convert_from_ssa", {
        "phi-webs-only": ("1", "phi_webs_only"),
        "consider-divergence": ("0", "consider_divergence")}),
    "licm": ("nir_opt_licm", {}),
    "peephole-select": ("nir_opt_peephole_select", {
        "limit": ("8", "limit"),
        "indirect-load-ok": ("0", "indirect_load_ok"),
        "expensive-alu-ok": ("0", "expensive_alu_ok"),
        "discard-ok": ("0", "discard_ok")}),
    "opt-preamble": ("nir_opt_preamble", {
        "size": ("1024", "preamble_storage_size"),
        "model": ("unit", "model"),
        "drawid-uniform": ("0", "drawid_uniform"),
        "subgroup-size-uniform": ("0", "subgroup_size_uniform"),
        "workgroup-size": ("0", "load_workgroup_size_allowed")}),
    "algebraic": ("nir_opt_algebraic", {}),
}


def translate(name, settings):
    mesa_name, options = PASSES[name]
    values = {option: default for option, (default, _) in options.items()}
    for setting in filter(None, settings.split(";")):
        option, _, value = setting.removeprefix("no-").partition("=")
        if option not in options:
            return None
        values[option] = value.replace("all", "0xffffffff") or str(int(setting[:3] != "no-"))
    return f"{mesa_name}<{';'.join(f'{options[key][1]}={value}' for key, value in values.items())}>"


def run(shader, pipeline):
    command = ["opt-run", "-mesa", f"-pass={pipeline},dce", "-check"]
    return subprocess.run(command, input=shader, capture_output=True, text=True)


def census(text):
    """Each operation, by its function and the ifs and loops around it."""
    counts, function = collections.Counter(), ""
    for line in text.splitlines():
        function = line if line.startswith("impl ") else function
        found = re.match(r"( +)(?:(?:con |div )?\d\S* +%\S+ = (?:\(\w+\))?|(?=@))(@?\w+)", line)
        if line.lstrip().startswith(("block", "con block", "div block")):
            depth = len(line) - len(line.lstrip())
        elif found and found[2] not in ("load_const", "undefined", "mov"):
            counts[function, depth, found[2]] += 1
    return counts


def opinion(shader, ours, theirs):
    own, mesa = run(shader, ours), run(shader, theirs)
    error = re.search(r"error: (.*?)(?: \[([\w-]+)\])?$", mesa.stderr, re.M)
    if own.returncode == 1:
        return "not for this Mesa"
    if mesa.returncode in (1, 2):
        return f"{error[2]}: {error[1]}"
    if mesa.returncode not in (0, own.returncode):
        return "differs" if mesa.returncode == 3 else "inconclusive"
    return "agrees" if census(own.stdout) == census(mesa.stdout) else "other code"


totals = collections.Counter()
for name in PASSES:
    for path in sorted(pathlib.Path(sys.argv[1], name).glob("*.nir")):
        text = path.read_text()
        shaders = re.split(r"^// -----.*\n", text, flags=re.M)
        for settings in dict.fromkeys(re.findall(rf"RUN:.*\b{name}(?![/\w])(?:<([^>]*)>)?", text)):
            theirs = translate(name, settings)
            for number, shader in enumerate(shaders if theirs else [], 1):
                result = opinion(shader, f"{name}<{settings}>", theirs)
                totals[name, result.split(":")[0]] += 1
                if result != "agrees":
                    print(f"{name}/{path.name} #{number} <{settings}>: {result}")
for (name, result), count in totals.items():
    print(f"total {name}: {count} {result}")
