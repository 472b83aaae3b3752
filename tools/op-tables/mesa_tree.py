"""Reads a Mesa source tree's opcodes, intrinsics and indices into the rows of our tables.

The signatures come from running the tree's own nir_opcodes.py and nir_intrinsics.py. Three facts
exist only in C, and are taken from the labels of one `switch` each.
"""

import re
import runpy
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from op_tables import Row

VENDOR = re.compile(r"_(agx|amd|arm|brcm|dxil|etna|gfx\d+|img|intel|ir3|kk|lvp|mali|mdg|nv|pan|pco"
                    r"|poly|qcom|r600|v3d|vc4|zink)$")
FP_FLAGS = {"preserve_signed_zero": "sz", "preserve_inf": "inf", "preserve_nan": "nan",
            "exact": "exact"}
INTRINSIC_FLAGS = ["can_eliminate", "can_reorder", "subgroup", "quadgroup"]
IMAGE_PREFIXES = ["image_", "image_deref_", "bindless_image_", "image_heap_"]


def listed(values: Iterable[object]) -> str:
    return ",".join(map(str, values)) or "-"


def vendor_of(name: str) -> str:
    match = VENDOR.search(name)
    return match[1] if match else "-"


def switch_arms(source: Path, function: str, label: str) -> Iterator[tuple[list[str], str]]:
    """The names and the code of each run of `case` labels in a C function."""
    text = re.sub(r"/\*.*?\*/|//[^\n]*", "", source.read_text(encoding="utf-8"), flags=re.S)
    body = re.search(rf"^{function}\(.*?^}}", text, re.S | re.M)
    case = rf"(?:case {label}(\w+)|IMG_CASE\((\w+)\)):\s*"
    runs = list(re.finditer(f"(?:{case})+", body[0])) if body else []
    for run, following in zip(runs, [*runs[1:], None]):
        names = [name for plain, image in re.findall(case, run[0])
                 for name in ([plain] if plain else [p + image for p in IMAGE_PREFIXES])]
        yield names, run.string[run.end():following.start() if following else None]


class Tree:
    def __init__(self, root: Path) -> None:
        self.nir = root / "src/compiler/nir"
        self.version = (root / "VERSION").read_text(encoding="utf-8").strip()
        self.opcodes = runpy.run_path(str(self.nir / "nir_opcodes.py"))
        self.intrinsics = runpy.run_path(str(self.nir / "nir_intrinsics.py"))

    def alu_row(self, op: Any) -> Row:
        types = [op.output_type, *op.input_types]
        sizes = [set(self.opcodes["type_sizes"](type_)) for type_ in types
                 if not self.opcodes["type_has_size"](type_)]
        flags = getattr(op, "valid_fp_math_ctrl", "").split()
        return {
            "name": op.name, "num_inputs": str(op.num_inputs), "output_size": str(op.output_size),
            "output_type": op.output_type, "input_sizes": listed(op.input_sizes),
            "input_types": listed(op.input_types),
            "properties": listed(op.algebraic_properties.replace("2src_", "").split()),
            "is_conversion": str(int(op.is_conversion)),
            "bit_sizes": listed(sorted(set.intersection(*sizes))) if sizes else "0",
            "fp_flags": listed(short for flag, short in FP_FLAGS.items() if flag in flags),
            "vendor": vendor_of(op.name),
        }

    def alu_rows(self) -> list[Row]:
        return [self.alu_row(op) for _, op in sorted(self.opcodes["opcodes"].items())]

    def offset_sources(self) -> dict[str, str]:
        """The printer shows a constant in this source as an integer."""
        arms = switch_arms(self.nir / "nir_lower_io.c", "nir_get_io_offset_src_number",
                           "nir_intrinsic_")
        return {name: number[1] for names, code in arms
                if (number := re.match(r"return (\d+);", code)) for name in names}

    def uniformity(self) -> dict[str, str]:
        """Only the two plain kinds of arm. For the others, `never` is the safe answer."""
        found = {}
        for names, code in switch_arms(self.nir / "nir_divergence_analysis.c", "visit_intrinsic",
                                       "nir_intrinsic_"):
            if re.match(r"is_divergent = false;\s*break;", code):
                found.update(dict.fromkeys(names, "always"))
            elif re.match(r"{\s*unsigned num_srcs = [^;]*;\s*for \(unsigned i = 0;", code):
                found.update(dict.fromkeys(names, "sources"))
        return found

    def intrinsic_rows(self) -> list[Row]:
        offsets, uniform = self.offset_sources(), self.uniformity()
        rows = []
        for name, op in sorted(self.intrinsics["INTR_OPCODES"].items()):
            sizes = (f"src{op.bit_size_src}" if op.bit_size_src >= 0
                     else listed(sorted(op.bit_sizes)) if op.bit_sizes else "any")
            flags = re.findall(r"NIR_INTRINSIC_(\w+)", " ".join(op.flags))
            rows.append({
                "name": name, "num_srcs": str(op.num_srcs),
                "src_components": listed(op.src_components), "has_dest": str(int(op.has_dest)),
                "dest_components": str(op.dest_components) if op.has_dest else "-",
                "dest_bit_sizes": sizes if op.has_dest else "-",
                "indices": listed(index.name for index in op.indices),
                "flags": listed(flag for flag in INTRINSIC_FLAGS if flag.upper() in flags),
                "uniform": uniform.get(name, "never") if op.has_dest else "-",
                "int_src": offsets.get(name, "-"), "vendor": vendor_of(name),
            })
        return rows

    def index_rows(self) -> list[Row]:
        """Mesa prints `name=number`, unless the index has an arm of its own in the printer. Such a
        one is kept as text, under the key that its arm prints first."""
        keys = {}
        for names, code in switch_arms(self.nir / "nir_print.c", "print_intrinsic_instr",
                                       "NIR_INTRINSIC_"):
            key = re.search(r'fprintf\(fp, "([\w ]+)[=(]', code.split("\n      default:")[0])
            keys.update({name.lower(): key[1] if key else "-" for name in names})
        return [{"index": name, "key": keys.get(name, name),
                 "form": "text" if name in keys else "int"}
                for name in sorted(index.name for index in self.intrinsics["INTR_INDICES"])]
