# A stand-in for Mesa's script, with just what nir-op-tables asks of it.
from types import SimpleNamespace


def type_has_size(name):
    return name[-1].isdigit()


def type_sizes(name):
    return [16, 32, 64] if name == "float" else [1, 8, 16, 32, 64]


def binary(name, type_, properties, flags=""):
    return name, SimpleNamespace(
        name=name, num_inputs=2, output_size=0, output_type=type_, input_sizes=[0, 0],
        input_types=[type_, type_], is_conversion=False, algebraic_properties=properties,
        valid_fp_math_ctrl=flags)


opcodes = dict([binary("iadd", "int", "2src_commutative associative "),
                binary("fblend_amd", "float", "2src_commutative ", "preserve_nan exact ")])
