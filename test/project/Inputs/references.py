"""references.py ROOT: prints the manual's dead links, and the verifier's codes that it lacks."""

import pathlib
import re
import sys

root = pathlib.Path(sys.argv[1])

for page in [root / "README.md", *root.glob("docs/*.md")]:
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        headings = re.findall(r"^#+ (.*)", target.read_text(), re.M) if anchor and (
            target.exists()) else []
        anchors = [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
        if not target.exists() or anchor not in anchors + [""]:
            print(f"{page}: dead link to {path}#{anchor}")

listed = (root / "docs/verifier.md").read_text()
for source in root.glob("verifier/*.c"):
    for code in re.findall(r'nt_reject(?:_at)?\([^";]*"([a-z0-9-]+)",', source.read_text()):
        if f"`{code}`" not in listed:
            print(f"docs/verifier.md lacks {code}")
