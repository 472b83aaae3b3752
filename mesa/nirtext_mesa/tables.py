"""Writes what the adapter and the tools know of one Mesa.

mesa_features.h  the HAS_ and IF_ macros that the adapter's source tests
tables.c         the passes, enumerators, types and header lines that adapter/tables.h declares
catalog.tsv      the passes and their arguments, for the tools (see mesa/client/catalog.c)
"""

import json
import re
from collections.abc import Iterator

from .declarations import Declarations
from .passes import Argument, Pass

# Each line of a shader's header, in nir_print.c: how it is printed, its key and its field.
PRINTED_IF_SET = re.compile(r'print_nz_(\w+)\(fp,\s*"([^"]+)",\s*((?:info|shader)->[\w.]+)')
PRINTED_ALWAYS = re.compile(
    r'fprintf\(fp,\s*"([\w-]+): \{?(?:0x)?%[^"]*",\s*(?:(\w+)\()?((?:info|shader)->[\w.]+)(\[?)'
)


def quote(text: str) -> str:
    return json.dumps(text)


def find_features(declared: Declarations, adapter: str) -> dict[str, bool]:
    """`word` tells whether the headers have the word, and `type__field` a field."""
    words = set(re.findall(r"\w+", declared.text))

    def has(feature: str) -> bool:
        owner, _, member = feature.partition("__")
        if not member:
            return feature in words
        meant = declared.typedefs.get(owner)
        tag = declared.resolve(meant).base if meant else f"struct {owner}"
        if function := declared.functions.get(owner):
            return any(one.name == member for one in function.parameters)
        return declared.field(tag, member) is not None

    asked = sorted(set(re.findall(r"\b(?:HAS|IF)_([a-z]\w+)", adapter)))
    return {feature: has(feature) for feature in asked}


def feature_macros(features: dict[str, bool]) -> str:
    return "".join(
        f"#define HAS_{name} {has:d}\n#define IF_{name}(...) {'__VA_ARGS__' * has}\n"
        for name, has in features.items()
    )


def for_export(source: str, features: dict[str, bool]) -> str:
    """A file of stand-ins without what would mean nothing in Mesa's tree."""
    source = re.sub(r"\A/\*.*?\*/|^/\* ---- .*?\*/", "", source, flags=re.S | re.M)
    return re.sub(
        r"\s*\bIF_(\w+)\((.*?)\)", lambda found: found[2] * features.get(found[1], False), source
    )


def header_fields(declared: Declarations, printer: str) -> Iterator[str]:
    """A macro of tables_macros.h for each line that nir_print.c can put in a header."""
    rows = [
        ({"bitset": "BITSET", "x64": "RANGES"}.get(how, "NUMBER"), key, place)
        for how, key, place in PRINTED_IF_SET.findall(printer)
    ]
    for key, namer, place, is_array in PRINTED_ALWAYS.findall(printer):
        if key not in ("shader", "name", "label"):
            rows.append(("NAMED" if namer else "ARRAY" if is_array else "NUMBER", key, place))
    for form, key, place in rows:
        # C++ assigns no number to an enum without a cast.
        base = "struct shader_info" if place.startswith("info") else "struct nir_shader"
        spelling = ""
        for name in re.split(r"->|\.", place)[1:]:
            member = declared.field(base, name)
            base, spelling = (declared.resolve(member).base, member.base) if member else ("", "")
        cast = f"({spelling})" if base in declared.enums else ""
        yield f"{form}({quote(key)}, {place.replace('info->', 'shader->info.')}, {quote(cast)})"


def source_of(function: str, sources: list[str]) -> str:
    """The text of a stand-in, after that of whatever it uses in its file, for an exported test."""
    for source in sources:
        chunks = re.split(r"(?<=[};])\n\n+(?=\S)", source)
        code = [re.sub(r"/\*.*?\*/|^#.*?$", "", chunk, flags=re.S | re.M) for chunk in chunks]
        heads = (re.search(r"(\w+)\s*(?:\(|=|\{)", chunk) for chunk in code)
        names = [head[1] if head else "" for head in heads]
        if function not in names:
            continue
        wanted, kept = {function}, []
        # C defines a thing before its uses, so one sweep upwards finds them all.
        for name, text, chunk in reversed(list(zip(names, code, chunks))):
            if name in wanted:
                wanted.update(re.findall(r"\w+", text))
                kept.append(chunk.strip())
        return "\f".join(reversed(kept))
    return ""


class Writer:
    def __init__(self, declared: Declarations, passes: list[Pass], options: list[Argument]) -> None:
        self.declared, self.passes, self.options = declared, passes, options
        self.arguments = options + [argument for one in passes for argument in one.arguments]

    def enumerators(self, name: str) -> list[str]:
        meant = self.declared.typedefs.get(name)
        tag = self.declared.resolve(meant).base if meant else f"enum {name}"
        return self.declared.enums.get(tag, [])

    def enum_names(self) -> list[str]:
        return sorted({enum_name(one) for one in self.arguments if one.kind == "enum"})

    def catalog(self, version: str, source: str) -> str:
        rows = [["version", version], ["source", source]]
        for name in self.enum_names():
            items = self.enumerators(name)
            rows.append(["enum", name, "|".join(items), ", ".join(items)])
        groups = [(["options"], self.options)]
        for found in self.passes:
            groups.append((["pass", found.name, ", ".join(found.missing)], found.arguments))
        for head, arguments in groups:
            rows.append(head)
            for one in arguments:
                words = "|".join(callback.name for callback in one.callbacks)
                words = enum_name(one) if one.kind == "enum" else words
                kind = one.kind + "s" * one.is_list
                rows.append(["argument", one.name, kind, words, one.default])
        return "".join("\t".join(row) + "\n" for row in rows)

    def tables(self, adapter: str, printer: str, builders: str, callback_sources: list[str]) -> str:
        """Takes the texts of the adapter, of nir_print.c and of nir_builder's headers."""
        lines = ['#include "scanned.h"', '#include "tables_macros.h"']
        asked = re.findall(r"\bNT_ENUM\((\w+)\)", adapter) + self.index_types()
        enums = sorted({*self.enum_names(), *asked})
        for name in enums:
            items = "".join(f"{{{quote(item)}, {item}}}, " for item in self.enumerators(name))
            lines.append(f"const nt_enumerator nt_enum_{name}[] = {{{items}{{0}}}};")
        callbacks = {one.function for argument in self.arguments for one in argument.callbacks}
        for function in sorted(callbacks - {""}):
            source = quote(source_of(function, callback_sources))
            lines.append(f"CALLBACK({function}, {source})")
        lines += self.pass_tables() + self.option_tables() + self.index_table()
        builtins = sorted(set(re.findall(r"\bglsl_type_builtin_\w+", self.declared.text)))
        types = "".join(f"&{name}, " for name in builtins)
        lines.append(f"const glsl_type *const nt_builtin_types[] = {{{types}NULL}};")
        fields = list(header_fields(self.declared, printer))
        lines.append("void nt_set_header_field(nir_shader *shader, const char *key, char *text) {")
        lines += [f"READ_{field}" for field in fields]
        lines.append("} void nt_write_header_field(nir_shader *shader, const char *key, FILE *out)")
        lines += ["{", *(f"WRITE_{field}" for field in fields), "}"]
        for table, start in (("prefixed", "#define nir_build_"), ("replaced", "#undef nir_")):
            names = sorted(set(re.findall(rf"^{start}(\w+)", builders, re.M)))
            items = "".join(f"{quote(name)}, " for name in names)
            lines.append(f"const char *const nt_{table}_builders[] = {{{items}NULL}};")
        return "\n".join(lines) + "\n"

    def index_accessors(self) -> list[tuple[str, str]]:
        """Each index of an intrinsic with its C type, from the functions that set them."""
        setter = r"nir_intrinsic_set_(\w+)\(nir_intrinsic_instr \*\w+, ([\w ]+?) \w+\)"
        return re.findall(setter, self.declared.text)

    def index_types(self) -> list[str]:
        names = (type.split()[-1] for _, type in self.index_accessors())
        return [name for name in names if self.enumerators(name)]

    def index_table(self) -> list[str]:
        lines, enums = ["const nt_index_type nt_index_types[] = {"], self.index_types()
        for name, type in self.index_accessors():
            values = f"nt_enum_{type.split()[-1]}" if type.split()[-1] in enums else "NULL"
            lines.append(f"{{{quote(name)}, {quote(type)}, {values}}},")
        return lines + ["{0}};"]

    def pass_tables(self) -> list[str]:
        lines, rows = [], []
        for one in self.passes:
            call = f"{one.name}({', '.join(one.operands).replace('@', 'nt_shader')})"
            lines.append(f"static bool run_{one.name}(nir_shader *nt_shader, const nt_value *nt_v)")
            lines += ["{", *one.declarations, *assignments(one.arguments)]
            lines.append(f"return {call}; }}" if one.returns_progress else f"{call}; return 0; }}")
            declarations = quote("".join(f"{line}\n" for line in one.declarations))
            operands = quote(", ".join(["", *one.operands[1:]]).replace("@", "b->shader"))
            rows.append(
                f"{{{quote(one.name)}, run_{one.name}, {one.returns_progress:d}, {declarations}, "
                f"{operands}, {argument_table(one.arguments)}}},"
            )
        return lines + ["const nt_pass_row nt_passes[] = {", *rows, "{0}};"]

    def option_tables(self) -> list[str]:
        getters = [
            f"numbers[{i}] = {one.place};"
            for i, one in enumerate(self.options)
            if one.kind in ("flag", "number", "enum") and not one.is_list
        ]
        return [
            f"const nt_argument *const nt_option_fields = {argument_table(self.options)};",
            "void nt_set_options(nir_shader_compiler_options *options, const nt_value *nt_v) {",
            *assignments(self.options),
            "} void nt_get_options(const nir_shader_compiler_options *options, int64_t *numbers) {",
            *getters,
            "}",
        ]


def enum_name(argument: Argument) -> str:
    return argument.type.split()[-1]


def assignments(arguments: list[Argument]) -> list[str]:
    def macro(argument: Argument) -> str:
        member = argument.kind if argument.kind in ("real", "callback") else "number"
        return f"SET_{'EACH' if argument.is_list else 'ONE'}({member}"

    return [f"{macro(one)}, {i}, {one.place})" for i, one in enumerate(arguments) if one.place]


def argument_table(arguments: list[Argument]) -> str:
    rows = []
    for one in arguments:
        values = f"nt_enum_{enum_name(one)}" if one.kind == "enum" else "NULL"
        choices = "".join(
            f"{{{quote(callback.name)}, &callback_{callback.function}}}, "
            for callback in one.callbacks
            if callback.function
        )
        rows.append(
            f"{{{quote(one.name)}, NT_{one.kind.upper()}, {one.is_list:d}, {quote(one.place)}, "
            f"{quote(one.type)}, {values}, (const nt_choice[]){{{choices}{{0}}}}, "
            f"{quote(one.default)}}},\n"
        )
    return f"(const nt_argument[]){{{''.join(rows)}{{0}}}}"
