"""browse.py PAGE SCRIPT [FRAGMENT]: opens the page in Chromium, runs the script in it, and prints
what the script says. The script may call say(TEXT), press(KEY) and await settle()."""

import html
import os
import pathlib
import re
import subprocess
import sys
import tempfile

HARNESS = """
<script>
const said = [], say = text => said.push(text);
const press = key => document.body.dispatchEvent(
  new KeyboardEvent("keydown", { key, bubbles: true }));
const settle = () => new Promise(resolve => setTimeout(resolve, 20));
(async () => { %s })().catch(error => say(`ERROR ${error}`)).then(() => {
  document.body.innerHTML = "<pre id=said></pre>";
  document.getElementById("said").textContent = [...errors, ...said].join("\\n");
});
</script>
"""
CATCHER = "<script>const errors = []; onerror = error => errors.push(`ERROR ${error}`)</script>"


def main(page, script, fragment=""):
    text = pathlib.Path(page).read_text().replace("<title>", CATCHER + "<title>", 1)
    with tempfile.TemporaryDirectory() as folder:
        copy = pathlib.Path(folder, "page.html")
        copy.write_text(text + HARNESS % pathlib.Path(script).read_text())
        command = ["chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
                   "--disable-background-networking", "--disable-component-update",
                   "--disable-sync", f"--user-data-dir={folder}/profile", "--window-size=1400,900",
                   "--virtual-time-budget=10000", "--dump-dom", copy.as_uri() + fragment]
        if os.geteuid() == 0:
            command.insert(1, "--no-sandbox")
        run = subprocess.run(command, capture_output=True, text=True, timeout=300, check=True)
    print(html.unescape(re.search(r'<pre id="said">(.*?)</pre>', run.stdout, re.S)[1]))


if __name__ == "__main__":
    main(*sys.argv[1:])
