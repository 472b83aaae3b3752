"""Turns accesses.tsv and the models into C tables: generate.py OUTPUT SELF TABLE MODEL..."""

import csv
import json
import re
import sys
from pathlib import Path

UNITS = {"element": "NT_UNIT_ELEMENT", "shift": "NT_UNIT_SHIFT", "-": "0"}


def access_row(row: dict[str, str]) -> str:
    fields = [f".kind = NT_ACCESS_KIND_{row['class'].upper()}",
              f".memory = NT_MEMORY_{row['space'].upper()}"]
    for column, cell in row.items():
        if column.endswith("_src"):
            fields.append(f".{column} = {'NT_NO_SRC' if cell == '-' else int(cell)}")
        elif column.endswith("_unit"):
            fields.append(f".{column} = {UNITS.get(cell) or int(cell)}")
    fields += [f".is_{flag} = true" for flag in row["flags"].split(",") if flag != "-"]
    return f"    [NT_INTR_{row['name']}] = {{{', '.join(fields)}}},"


def main() -> None:
    output, _, table, *models = map(Path, sys.argv[1:])
    lines = [line for line in table.read_text().splitlines() if not line.startswith("#")]
    out = ['#include "exec/models/tables.h"', "",
           "const nt_access_info nt_access_infos[NT_NUM_OPS] = {"]
    out += [access_row(row) for row in csv.DictReader(lines, delimiter="\t")]
    out += ["};", "", "const nt_model_file nt_model_files[] = {"]
    file_by_name = {}
    for number, path in enumerate(models, 1):
        text = path.read_text()
        condition = re.search(r"^// Only with @(\w+)", text, re.MULTILINE)
        file_by_name.update(dict.fromkeys(re.findall(r"^impl (\w+)", text, re.MULTILINE), number))
        out.append(f'    {{"{path.name}", NT_INTR_{condition[1] if condition else "unknown"},')
        out += [f"     {json.dumps(line)}" for line in text.splitlines(keepends=True)]
        out.append("    },")
    out += ["};", f'_Static_assert({len(models)} <= NT_MAX_MODEL_FILES, "too many files");', "",
            "const uint8_t nt_model_file_numbers[NT_NUM_OPS] = {"]
    out += [f"    [NT_INTR_{name}] = {number}," for name, number in file_by_name.items()]
    output.write_text("\n".join(out + ["};", ""]))


if __name__ == "__main__":
    main()
