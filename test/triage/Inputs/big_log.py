"""big_log.py: prints a log with more diffs than a page can hold, whose last dump is wrong.
big_log.py PAGE: prints how many diffs the page has of the first shader and of the last."""

import collections
import json
import pathlib
import re
import sys

SHADERS, DUMPS, SUMS = 49, 12, 800


def print_dump(shader, dump):
    stored = SUMS - 1 if (shader, dump) == (SHADERS, DUMPS - 1) else SUMS
    print(f"pass_{dump}", "shader: MESA_SHADER_COMPUTE",
          f"source_blake3: {{0x{shader:08x}, 0x1, 0x1, 0x1}}",
          "decl_function main () (entrypoint)", "impl main {", "    32 %0 = @load_ssbo (0, 0)",
          *(f"    32 %{i + 1} = iadd %{i}, %0" for i in range(SUMS)),
          *(f"    32 %{SUMS + 1 + i} = ineg %0" for i in range(dump)),
          f"    @store_ssbo (%{stored}, 0, 4)", "}\n", sep="\n")


if len(sys.argv) == 1:
    for shader in range(1, SHADERS + 1):
        for dump in range(DUMPS):
            print_dump(shader, dump)
else:
    page = pathlib.Path(sys.argv[1]).read_text()
    steps = json.loads(re.search(r'id="report">(.*?)</script>', page, re.S)[1])["steps"]
    diffs = collections.Counter(step["shader"] for step in steps if "diff" in step)
    print(f"{len(steps)} steps; diffs: {diffs[1]} of the first, {diffs[SHADERS]} of the last")
