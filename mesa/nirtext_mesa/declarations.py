"""Reads the functions, structs, enums and typedefs of preprocessed C.

This is no C parser. It knows the declarations that Mesa's headers have, and leaves out whatever
else it meets, so that the worst a strange declaration can do is to hide one pass or one argument.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

LITERAL_OR_PRAGMA = re.compile(r'"(?:\\.|[^"\\\n])*"|\'(?:\\.|[^\'\\\n])*\'|^#.*', re.M)
ATTRIBUTE = re.compile(r"\b(?:__attribute__|__asm__|_Alignas)\s*(?=\()")
NOISE = re.compile(r"\b(?:__extension__|__restrict|restrict|volatile|extern|register)\b")
NUMBER_WORDS = {"char", "short", "int", "long", "signed", "unsigned", "float", "double"}
BODY = re.compile(r"\b(struct|union|enum)\s*(\w*)\s*(?::[\w ]+)?\{")


@dataclass(frozen=True)
class Variable:
    """A parameter, a field or a typedef."""

    name: str
    base: str  # "unsigned int", "nir_variable_mode" or "struct set"
    pointers: int = 0
    dimensions: int = 0
    const: bool = False
    # Of a pointer to a function, whose result is then what the fields above describe.
    parameters: "tuple[Variable, ...] | None" = None


@dataclass(frozen=True)
class Function:
    name: str
    result: Variable
    parameters: tuple[Variable, ...]
    has_body: bool


def closing(text: str, start: int) -> int:
    """Where the bracket at `start` is closed."""
    pair = re.compile(r"[()]" if text[start] == "(" else r"[{}]")
    depth = 0
    for found in pair.finditer(text, start):
        depth += 1 if found[0] == text[start] else -1
        if not depth:
            return found.start()
    return len(text)


def without_attributes(text: str) -> str:
    pieces, at = [], 0
    while found := ATTRIBUTE.search(text, at):
        pieces.append(text[at:found.start()])
        at = closing(text, found.end()) + 1
    return NOISE.sub("", " ".join(pieces + [text[at:]]))


def split(text: str, separator: str) -> list[str]:
    """Cuts at the separators that are outside all brackets."""
    pieces, depth, start = [], 0, 0
    for found in re.finditer(r"[(){}\[\]" + separator + "]", text):
        if found[0] != separator:
            depth += 1 if found[0] in "({[" else -1
        elif not depth:
            pieces.append(text[start:found.start()])
            start = found.end()
    return [piece.strip() for piece in pieces + [text[start:]] if piece.strip()]


def top_level(text: str) -> Iterator[tuple[str, bool]]:
    """Each declaration, and whether it is the head of a function with a body."""
    start = at = 0
    marks = re.compile(r"[{;]")
    while found := marks.search(text, at):
        head = text[start:found.start()].strip()
        at = found.end() if found[0] == ";" else closing(text, found.start()) + 1
        if found[0] == ";" or head.endswith(")"):
            yield head, found[0] == "{"
            start = at


class Declarations:
    def __init__(self, preprocessed: str) -> None:
        self.text = LITERAL_OR_PRAGMA.sub("", preprocessed)
        self.functions: dict[str, Function] = {}
        self.typedefs: dict[str, Variable] = {}
        self.structs: dict[str, list[Variable]] = {}
        self.enums: dict[str, list[str]] = {}
        for head, has_body in top_level(self.text):
            if not head.startswith(("static", "_Static_assert")):
                self.read_declaration(without_attributes(head).strip(), has_body)

    def read_declaration(self, text: str, has_body: bool) -> None:
        text = self.take_body(text)
        if text.startswith("typedef"):
            for variable in read_variables(text.removeprefix("typedef")):
                self.typedefs[variable.name] = variable
        elif found := re.fullmatch(r"([\w\s*]+?)\b(\w+)\s*\((.*)\)", text, re.S):
            result = read_variable(found[1])
            known = self.functions.get(found[2])
            if result and not (known and known.has_body):
                parameters = read_parameters(found[3])
                self.functions[found[2]] = Function(found[2], result, parameters, has_body)

    def take_body(self, text: str) -> str:
        """Learns the struct or enum that the declaration defines, and leaves only its tag."""
        found = BODY.search(text)
        if not found:
            return text
        end = closing(text, found.end() - 1)
        body = text[found.end():end]
        tag = f"{found[1]} {found[2] or f'anonymous{len(self.structs) + len(self.enums)}'}"
        if found[1] == "enum":
            self.enums[tag] = [item.split("=")[0].strip() for item in split(body, ",")]
        else:
            fields = self.structs[tag] = []
            for field in split(body, ";"):
                fields += read_variables(self.take_body(field))
        return f"{text[:found.start()]}{tag} {text[end + 1:]}"

    def resolve(self, variable: Variable) -> Variable:
        """The same without typedefs."""
        while variable.parameters is None and (meant := self.typedefs.get(variable.base)):
            variable = replace(
                meant,
                name=variable.name,
                pointers=meant.pointers + variable.pointers,
                dimensions=meant.dimensions + variable.dimensions,
                const=meant.const or variable.const,
            )
        return variable

    def field(self, struct: str, name: str) -> Variable | None:
        """Also one that is inside a member without a name."""
        for member in self.structs.get(struct, []):
            found = member if member.name else self.field(member.base, name)
            if found and found.name == name:
                return found
        return None

    def signature(self, result: Variable, parameters: tuple[Variable, ...]) -> str:
        """Equal for functions that can stand for each other."""
        types = [self.resolve(replace(one, parameters=None)) for one in (result, *parameters)]
        return ",".join(one.base + "*" * (one.pointers + one.dimensions) for one in types)


def read_parameters(text: str) -> tuple[Variable, ...]:
    if text.strip() == "void":
        return ()
    return tuple(read_variable(one) or Variable("", "unknown") for one in split(text, ","))


def read_variable(text: str) -> Variable | None:
    if found := re.fullmatch(r"([^(]*)\(\s*\*\s*(\w*)\s*\)\s*\((.*)\)\s*", text, re.S):
        result = read_variable(found[1])
        return result and replace(result, name=found[2], parameters=read_parameters(found[3]))
    declarator = re.split(r"[\[:=]", text)[0]
    words = re.findall(r"\w+", declarator)
    const = "const" in words
    words = [word for word in words if word != "const"]
    if not words or "(" in declarator:
        return None
    length = 2 if words[0] in ("struct", "union", "enum") else 1
    while words[0] in NUMBER_WORDS and NUMBER_WORDS.intersection(words[length:length + 1]):
        length += 1
    base = " ".join(words[:length])
    return Variable(
        name=words[-1] if len(words) > length else "",
        base="unsigned int" if base == "unsigned" else base,
        pointers=declarator.count("*"),
        dimensions=text.count("["),
        const=const,
    )


def read_variables(text: str) -> list[Variable]:
    """`unsigned a, *b` declares two."""
    first, *others = split(text, ",") or [""]
    variable = read_variable(first)
    if not variable:
        return []
    more = (read_variable(f"{variable.base} {other}") for other in others)
    return [variable, *filter(None, more)]
