"""usage: generate.py WHAT COUNT [SEED]

Prints a rule file or a shader that is too long to keep. WHAT is one of the functions below."""

import random
import sys

ARITIES = {"ineg": 1, "inot": 1, "iadd": 2, "isub": 2, "iand": 2, "umin": 2, "imad": 3,
           "bitfield_select": 3, "bitfield_insert": 4}
LEAVES = ["a", "b", "c", "a", "#k", "0", "1", "-1"]


def pattern(rng, depth):
    op = rng.choice(list(ARITIES))
    operands = [pattern(rng, depth - 1) if depth and rng.random() < 0.45 else rng.choice(LEAVES)
                for _ in range(ARITIES[op])]
    return f"{op}@32({', '.join(operands)})"


def random_rules(count, rng):
    """They are there to be matched, and are not true."""
    for _ in range(count):
        yield f"{pattern(rng, rng.randrange(4))} => 7"


def plain_rules(count, _):
    for i in range(count):
        yield f"iadd(imul(a@32, {i + 2}), a) => imul(a, {i + 3})"


def wide_rules(count, _):
    """Gives each operand of one opcode `count` states."""
    for i in range(count):
        operands = ", ".join(f"iadd({name}, {i + 1})" for name in "abc")
        yield f"wide-{i + 1}: bitfield_select@32({operands}) => {1000 + i + 1}"


def shader(lines):
    return ["impl main {", "32 %x = @load_local_invocation_index", *lines, "}"]


def chain(count, start, link):
    links = [link.format(this=f"%v{i + 1}", last=f"%v{i}", i=i) for i in range(count)]
    return shader([*start, *links, f"@use (%v{count})"])


def products(count, _):
    """No link matches until the one before it has been rewritten."""
    return chain(count, ["1 %first = @load_front_face", "32 %v0 = b2f32 %first"],
                 "32 %k{i} = load_const ({i})\n1 %c{i} = ine %x, %k{i}\n32 %f{i} = b2f32 %c{i}\n"
                 "32 {this} = fmul {last}, %f{i}")


def identities(count, _):
    """Each link has a user, which it hands on to the one before."""
    return chain(count, ["32 %zero = load_const (0)", "32 %v0 = inot %x"],
                 "32 {this} = iadd {last}, %zero\n@use ({this})")


def sums(count, _):
    """Each link can absorb the one before it, which its user keeps alive."""
    return chain(count, ["32 %one = load_const (1)", "32 %v0 = @load_subgroup_invocation"],
                 "32 {this} = iadd {last}, %one\n@use ({this})")


def inert(count, _):
    """Arithmetic in which no rule of `deep_rules` finds its shape."""
    return chain(count, ["32 %v0 = @load_subgroup_invocation"],
                 "32 %a{i} = ixor {last}, %x\n32 %b{i} = imul %a{i}, {last}\n"
                 "32 {this} = iadd %a{i}, %b{i}")


def deep_rules(count, rng):
    """Random rules that all have an operation under the root, so none matches `inert`."""
    for _ in range(count):
        root = rng.choice(["iadd", "isub", "iand", "umin"])
        yield f"{root}({pattern(rng, 1).replace('iadd', 'isub')}, {rng.choice(LEAVES)}) => 7"


if __name__ == "__main__":
    seed = int(sys.argv[3]) if len(sys.argv) > 3 else 0
    print("\n".join(globals()[sys.argv[1]](int(sys.argv[2]), random.Random(seed))))
