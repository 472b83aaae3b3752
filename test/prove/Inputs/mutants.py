"""usage: mutants.py NIR-PROVE RULES

Mutates the tuples of a file, and has the solver alone judge the mutants. None that it proves may
then fail the tests. test/corpus/check_mesa_rules.py uses the mutations too."""

import json
import math
import random
import re
import subprocess
import sys

KIN = [group.split() for group in [
    "iadd isub imul iand ior ixor imin imax umin umax uadd_sat iadd_sat", "ishl ishr ushr",
    "ieq ine ilt ige ult uge", "ineg inot iabs isign", "fadd fsub fmul fmulz fmin fmax",
    "feq fneu flt fge", "fneg fabs fsat fsign ffloor fceil ftrunc fcanonicalize", "ffma ffmaz flrp",
    "extract_u8 extract_i8", "extract_u16 extract_i16", "ubfe ibfe", "i2f u2f", "f2i f2u",
    "i2i8 u2u8", "i2i16 u2u16", "i2i32 u2u32", "i2i64 u2u64", "f2f16 f2f16_rtz f2f16_rtne",
    "is_not_negative is_not_positive is_gt_zero is_lt_zero is_not_zero is_zero_to_one is_finite "
    "is_a_number is_a_number_not_negative is_a_number_not_positive is_integral",
    "is_pos_power_of_two is_neg_power_of_two is_bitcount2 is_const_bitmask is_odd", "nsz nnan ninf",
    "is_only_used_as_float is_only_used_as_float_nsz",
    "only_lower_8_bits_used only_lower_16_bits_used"]]
MODE_TEST = re.compile(r"!?nir_is_(?:denorm_flush_to_zero|rounding_mode_rtz)\([^)]*\)")


def read_tuple(text):
    """Of the condition, only the tests of float modes are kept."""
    rule = eval(re.sub(r"<TestStatus[^>]*>", "None", text), {"inf": math.inf, "nan": math.nan})
    modes = MODE_TEST.findall(rule[2]) if len(rule) > 2 else []
    return (rule[0], rule[1], " && ".join(modes) or "true")


def changed_word(word, rng):
    options = [re.sub(r"\(.*\)", "", word), re.sub(r"@\d+", "", word), word.lstrip("~#"),
               re.sub(r"\.[xyzw]+$", ".x", word)]
    for name in re.findall(r"\w+", word):
        options += [re.sub(rf"\b{name}\b", rng.choice(kin), word) for kin in KIN if name in kin] * 2
    return rng.choice([option for option in options if option != word] or [word])


def changed(value, rng):
    if isinstance(value, str):
        return changed_word(value, rng)
    if isinstance(value, bool):
        return not value
    if isinstance(value, int):
        return rng.choice([value + 1, value - 1, float(value)]) if abs(value) < 1 << 62 else 0
    if isinstance(value, float):
        return rng.choice([-value, value + 1, int(value) if abs(value) < 1e9 else 0])
    way = rng.randrange(6)
    if way == 0 and len(value) > 2:
        return (value[0], value[2], value[1], *value[3:])
    if way == 1 and len(value) == 2:
        return value[1]
    at = rng.randrange(len(value))
    return (*value[:at], changed(value[at], rng), *value[at + 1:])


def mutate(rule, rng):
    """One small change. The result may not be a rule at all."""
    for _ in range(20):
        side = rng.randrange(2)
        mutant = (*rule[:side], changed(rule[side], rng), *rule[side + 1:])
        if repr(mutant) != repr(rule) and isinstance(mutant[0], tuple):
            return mutant
    return rule


def verdicts(prove, rules, *flags):
    text = "".join(f"{rule!r}\n" for rule in rules)
    run = subprocess.run([prove, "-json", *flags, "-"], input=text, capture_output=True, text=True)
    claims = [claim for claim in map(json.loads, run.stdout.splitlines()) if "verdict" in claim]
    assert len(claims) == len(rules), run.stderr
    return [claim["verdict"] for claim in claims]


def main(prove, path):
    rng = random.Random(1)
    with open(path, encoding="utf-8") as file:
        rules = [read_tuple(line.strip().rstrip(",")) for line in file if line.startswith("(")]
    mutants = [mutate(rule, rng) for rule in rules for _ in range(3)]
    solved = verdicts(prove, mutants, "-tests=1", "-no-cache", "-effort=1")
    tested = verdicts(prove, mutants, "-time-limit=0")
    for mutant, first, second in zip(mutants, solved, tested):
        assert first != "proved" or second in ("proved", "tested"), mutant
    print(f"{solved.count('proved')} proved, {solved.count('refuted')} refuted")


if __name__ == "__main__":
    main(*sys.argv[1:])
