"""Finds the passes among the declarations, and works out how each can be called.

Every parameter becomes a zeroed local variable. An argument, as the user sees it, is one of those
or a field inside one, so a pass is: its declarations, an assignment for each argument that is
given, and the call. The adapter runs these three, and an exported gtest spells them out.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from .declarations import NUMBER_WORDS, Declarations, Function, Variable

# A pointer to one of these is a piece of IR or a container; a zeroed one would be no use.
OBJECTS = {
    f"struct {name}"
    for name in """nir_shader nir_function nir_function_impl nir_variable nir_def nir_instr
    nir_block nir_builder nir_intrinsic_instr nir_tex_instr glsl_type set hash_table blob
    _IO_FILE""".split()
}
# These start with a shader and return a bool too, but it is an answer and not progress.
QUESTIONS = re.compile(r"nir_(has|can|metadata)_|nir_\w*(?<=_)(might|uses|supports|bisect)_(?!to_)")
MAX_NESTING = 3  # of structs in structs; a driver's key may hold its whole device
LIST_LENGTH = 64  # of the array behind a pointer to numbers


@dataclass(frozen=True)
class Callback:
    name: str  # as the user spells it
    function: str


@dataclass
class Argument:
    name: str
    kind: str  # flag, number, real, enum, callback or model
    place: str  # the C expression that is assigned
    type: str = ""
    is_list: bool = False
    callbacks: list[Callback] = field(default_factory=list)
    default: str = ""  # of a callback: the name of one, "" for NULL, or "?" if it must be given


@dataclass
class Pass:
    name: str
    returns_progress: bool = False
    declarations: list[str] = field(default_factory=list)
    operands: list[str] = field(default_factory=list)  # "@" stands for the shader
    arguments: list[Argument] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)  # the parameters that can only be NULL


class Finder:
    def __init__(self, declared: Declarations, symbols: set[str], core: set[str]) -> None:
        """`symbols` are those that the archives define, and `core` the functions of nir.h."""
        self.declared = declared
        self.functions = [
            function
            for function in declared.functions.values()
            if function.has_body or function.name in symbols
        ]
        self.by_signature: dict[str, list[str]] = {}
        # Ours and the user's come before Mesa's, so that they are the defaults.
        for function in sorted(self.functions, key=lambda one: not one.has_body):
            # Of Mesa's own, only those that measure types are meant as callbacks.
            if function.name not in core or function.name.startswith("glsl_"):
                signature = declared.signature(function.result, function.parameters)
                self.by_signature.setdefault(signature, []).append(function.name)

    def passes(self) -> list[Pass]:
        found = filter(None, map(self.read_pass, self.functions))
        return sorted(found, key=lambda one: one.name)

    def compiler_options(self) -> list[Argument]:
        fields = self.declared.structs["struct nir_shader_compiler_options"]
        return list(self.read_fields(fields, "options->", "", 0))

    def kind_of(self, base: str) -> str | None:
        if base in ("_Bool", "bool"):
            return "flag"
        if base in ("float", "double"):
            return "real"
        if base in self.declared.enums:
            return "enum"
        return "number" if base.split()[0] in NUMBER_WORDS else None

    def is_shader(self, parameter: Variable) -> bool:
        meant = self.declared.resolve(parameter)
        return (meant.base, meant.pointers, meant.const) == ("struct nir_shader", 1, False)

    def read_pass(self, function: Function) -> Pass | None:
        result = self.declared.resolve(function.result)
        returns_progress = self.kind_of(result.base) in ("flag", "enum")
        if result.pointers or not (returns_progress or result.base == "void"):
            return None
        if QUESTIONS.match(function.name):
            return None
        # One that edits a second shader links two stages, and a file is one shader.
        if [self.is_shader(one) for one in function.parameters].count(True) != 1:
            return None
        if not self.is_shader(function.parameters[0]):
            return None
        found = Pass(function.name, returns_progress, operands=["@"])
        for parameter in function.parameters[1:]:
            self.read_parameter(found, replace(parameter, name=name_of(parameter)))
        # Functions such as nir_shader_add_variable start with a shader too.
        if found.missing and not returns_progress:
            return None
        tell_apart(found.arguments)
        add_model(found)
        return found

    def read_parameter(self, found: Pass, parameter: Variable) -> None:
        meant, name = self.declared.resolve(parameter), parameter.name
        levels = meant.pointers + meant.dimensions
        fields = None if meant.base in OBJECTS else self.declared.structs.get(meant.base)
        kind = self.kind_of(meant.base)
        operand = name
        if meant.parameters is not None:
            argument = self.read_callback(meant, name, name, is_parameter=True)
            found.declarations.append(f"{spell(parameter, name)} = NULL;")
            found.arguments.append(argument)
        elif kind and levels <= 1 and meant.base != "char":
            # `const uint32_t *values` is a list, and `unsigned *size` has room for its result.
            is_typedef = levels > parameter.pointers + parameter.dimensions
            base = meant.base if is_typedef else parameter.base
            zero = {"flag": "false", "enum": f"({base})0"}.get(kind, "0")
            value = f"[{LIST_LENGTH}] = {{}}" if levels else f" = {zero}"
            found.declarations.append(f"{base} {name}{value};")
            if meant.const or not levels:
                found.arguments.append(Argument(name, kind, name, base, is_list=bool(levels)))
        elif fields is not None and levels <= 1 and not parameter.dimensions:
            found.declarations.append(f"{parameter.base} {name} = {{}};")
            operand = f"&{name}" if parameter.pointers else name
            if not meant.dimensions:
                found.arguments += self.read_fields(fields, f"{name}.", "", 0)
        elif meant.base == "struct nir_function_impl":
            operand = "nir_shader_get_entrypoint(@)"
        else:
            operand = "NULL" if levels else "0"
            if not kind and meant.base != "void":
                found.missing.append(name)
        found.operands.append(operand)

    def read_fields(
        self, fields: list[Variable], place: str, prefix: str, depth: int
    ) -> Iterator[Argument]:
        for member in fields:
            meant, name = self.declared.resolve(member), member.name
            kind = self.kind_of(meant.base)
            inner = self.declared.structs.get(meant.base)
            if meant.parameters is not None:
                if not meant.dimensions:
                    yield self.read_callback(meant, prefix + name, place + name, is_parameter=False)
            elif meant.pointers or meant.const or meant.dimensions > 1:
                continue
            elif kind and name:
                is_list = bool(meant.dimensions)
                base = meant.base if meant.dimensions > member.dimensions else member.base
                yield Argument(prefix + name, kind, place + name, base, is_list)
            elif inner and not meant.dimensions and depth < MAX_NESTING:
                step = f"{name}." if name else ""
                yield from self.read_fields(inner, place + step, prefix + step, depth + 1)

    def read_callback(self, meant: Variable, name: str, place: str, is_parameter: bool) -> Argument:
        """`ROLE__NAME` is spelt NAME, and is the default of a field called ROLE. Other fields
        stay NULL, which there means "none". A parameter's NULL often crashes, so it gets the
        first function that fits."""
        signature = self.declared.signature(meant, meant.parameters or ())
        fitting = self.by_signature.get(signature, [])
        own = [one for one in fitting if one.startswith(f"{meant.name}__")]
        functions = [one for one in fitting if "__" not in one or one.startswith("any_")]
        callbacks: dict[str, Callback] = {}
        for function in own + functions:
            spelling = function.rpartition("__")[2]
            callbacks.setdefault(spelling, Callback(spelling, function))
        default = next(iter(callbacks), "?") if own or is_parameter else ""
        return Argument(name, "callback", place, "", False, list(callbacks.values()), default)


def name_of(parameter: Variable) -> str:
    """A few parameters have no name, and get that of their type."""
    if parameter.name:
        return parameter.name
    word = parameter.base.split()[-1]
    if word.endswith("options"):
        return "options"
    return word.removeprefix("nir_") if word.startswith("nir_") else f"{word}_value"


def spell(variable: Variable, name: str) -> str:
    """The C declaration."""
    text = f"{'const ' * variable.const}{variable.base} {'*' * variable.pointers}"
    if variable.parameters is None:
        return (text + name).strip()
    parameters = ", ".join(spell(one, "") for one in variable.parameters)
    return f"{text}(*{name})({parameters or 'void'})"


def tell_apart(arguments: list[Argument]) -> None:
    """A field whose name is taken is spelt with its struct: `key.modes`."""
    taken = {argument.name for argument in arguments if argument.name == argument.place}
    for argument in arguments:
        if argument.name != argument.place and argument.name in taken:
            argument.name = argument.place
        taken.add(argument.name)


def add_model(found: Pass) -> None:
    """`model=NAME` sets together all the callbacks that have a stand-in of that name."""
    choices = [
        [one.name for one in argument.callbacks if one.function.startswith(f"{argument.name}__")]
        for argument in found.arguments
    ]
    choices = [names for names in choices if names]
    if len(choices) > 1 and all(argument.name != "model" for argument in found.arguments):
        shared = [Callback(name, "") for name in choices[0] if all(name in c for c in choices)]
        found.arguments.append(Argument("model", "model", "", callbacks=shared))
