"""usage: mesa_rule_tables.py NIR-FOLDER < RULES > FILE.c

Gives tuples, one a line, to the real nir_algebraic.py of Mesa 26.1. Prints the pass that it makes
of them, in which the parameter `which` enables one rule, and each pattern as a table for
run_mesa_rules.inc. A rule that Mesa refuses has no pattern. It needs Mesa's Python, with mako."""

import importlib
import math
import sys
import types

sys.path.insert(0, sys.argv[1])
algebraic = importlib.import_module("nir_algebraic")
opcodes = importlib.import_module("nir_opcodes")

USERS = {"is_only_used_as_float": "AS_FLOAT", "is_only_used_as_float_nsz": "AS_FLOAT_NSZ",
         "only_lower_8_bits_used": "LOW_8", "only_lower_16_bits_used": "LOW_16"}
ALL_SIZES = 1 | 8 | 16 | 32 | 64


class Pattern:
    def __init__(self, root):
        self.nodes, self.classes, self.sizes = [], {}, []
        self.add(root, "uint")

    def class_of(self, value, *type_names):
        size = value.get_bit_size()
        key = size if isinstance(size, int) else id(size)
        if key not in self.classes:
            self.classes[key] = len(self.sizes)
            self.sizes.append(size if isinstance(size, int) else ALL_SIZES)
        for name in type_names:
            self.sizes[self.classes[key]] &= sum(opcodes.type_sizes(name))
        return self.classes[key]

    def add_operation(self, value, read_as):
        generic = value.opcode in algebraic.conv_opcode_types
        info = opcodes.opcodes[value.opcode + "32" * generic]
        made = opcodes.type_base_type(info.output_type) if generic else info.output_type
        names = [value.opcode + str(size) * generic for size in (1, 8, 16, 32, 64)]
        ops = [f"nir_op_{name}" if name in opcodes.opcodes else "0" for name in names]
        sources = [str(self.add(*pair)) for pair in zip(value.sources, info.input_types)]
        return (f"OPERATION, {self.class_of(value, read_as, made)}, .ops = {{{', '.join(ops)}}}, "
                f".srcs = {{{', '.join(sources)}}}, .channel = {value.swizzle}, "
                f".excluded = {value.fp_math_ctrl_exclude()}")

    def add_leaf(self, value, read_as):
        if isinstance(value, algebraic.Variable):
            # Mesa's analyses know a constant best.
            constant = value.is_constant or (value.cond and "not_const" not in value.cond)
            return (f"VARIABLE, {self.class_of(value, read_as)}, .variable = {value.index}, "
                    f".constant = {int(bool(constant))}")
        kind = "float" if isinstance(value.value, float) else "uint"
        return f"{kind.upper()}, {self.class_of(value, read_as, kind)}, .bits = {value.hex()}"

    def add(self, value, read_as):
        number = len(self.nodes)
        self.nodes.append(None)
        is_operation = isinstance(value, algebraic.Expression)
        self.nodes[number] = (self.add_operation if is_operation else self.add_leaf)(value, read_as)
        return number


def main():
    rules, rows = [], []
    for number, line in enumerate(sys.stdin):
        search, replace, condition = eval(line, {"inf": math.inf, "nan": math.nan})
        rule = (search, replace, f"which == {number} && {condition}")
        try:
            owner = types.SimpleNamespace(expression_cond={}, variable_cond={})
            root = algebraic.SearchAndReplace(rule, owner).search
            assert root.many_commutative_expressions == (root.comm_exprs > 8)
        except (AssertionError, KeyError, AttributeError):
            rows.append("{0}")
            continue
        pattern = Pattern(root)
        rules.append(rule)
        nodes = ", ".join(f"{{{node}}}" for node in pattern.nodes)
        rows.append(f"{{(const node[]){{{nodes}}}, {len(pattern.nodes)}, "
                    f"{{{', '.join(map(str, pattern.sizes))}}}, {USERS.get(root.cond, 'ANY')}, "
                    f"{int(algebraic.expression_is_inexact(root))}}}")
    print(algebraic.AlgebraicPass("apply_rule", rules, [("unsigned", "which")]).render())
    print("#define PATTERNS", ", \\\n".join(rows))
    print('#include "run_mesa_rules.inc"')


main()
