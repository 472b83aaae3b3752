"""Sets lit up for .nir tests. A test folder's lit.cfg.py needs two lines:

    import nirtext_lit
    nirtext_lit.configure(config)
"""

import glob
import importlib
import importlib.util
import os
import pathlib
import re
import shutil
import subprocess
import sys
from typing import Any, List, Optional

OLDEST_LLVM = 14
MISSING = "{} was not found: install LLVM's test tools, 14 or later (Debian: llvm-19-tools)"
NO_CONFIG = """{}: error: the folder of the tests needs a file lit.cfg.py, with these two lines:
import nirtext_lit
nirtext_lit.configure(config)"""


def llvm_roots() -> List[str]:
    """The versioned LLVM installations, newest first."""
    found = []
    for root in glob.glob("/usr/lib*/llvm*") + glob.glob("/usr/lib*/llvm/*"):
        version = re.search(r"(\d+)$", root)
        if version and int(version.group(1)) >= OLDEST_LLVM:
            found.append((int(version.group(1)), root))
    return [root for _, root in sorted(found, reverse=True)]


def llvm_tools_folder() -> str:
    """Where FileCheck, not, count and split-file are."""
    folders = [os.path.join(root, "bin") for root in llvm_roots()] + os.get_exec_path()
    filecheck = shutil.which("FileCheck", path=os.pathsep.join(folders))
    if not filecheck:
        sys.exit(MISSING.format("FileCheck"))
    return os.path.dirname(os.path.realpath(filecheck))


def own_tools_folder() -> str:
    """This file is beside the tools in a build, and in share/nirtext once installed."""
    here = os.path.dirname(os.path.realpath(__file__))
    if os.path.exists(os.path.join(here, "nir-lit")):
        return here
    return os.path.normpath(os.path.join(here, "..", "..", "bin"))


def run_lit() -> None:
    """Becomes lit, with this process's arguments."""
    sys.path += [os.path.join(root, "build", "utils", "lit") for root in llvm_roots()]
    if not importlib.util.find_spec("lit"):
        sys.exit(MISSING.format("lit"))
    for argument in sys.argv[1:]:
        path = pathlib.Path(argument).resolve()
        if path.suffix == ".nir" or (path.is_dir() and any(path.glob("*.nir"))):
            if not any(any(folder.glob("lit.*cfg*")) for folder in [path, *path.parents]):
                sys.exit(NO_CONFIG.format(argument))
    importlib.import_module("lit.main").main()


class LintedShTest:
    """lit's usual format, but a test with a misspelt FileCheck directive fails without running."""

    def __init__(self, opt_run: str) -> None:
        self.opt_run = opt_run
        self.plain = importlib.import_module("lit.formats").ShTest()

    def __getattr__(self, name: str) -> Any:
        # lit pickles the format for its workers, and pickle asks before `plain` is there.
        if name == "plain":
            raise AttributeError(name)
        return getattr(self.plain, name)

    def execute(self, test: Any, lit_config: Any) -> Any:
        lint = subprocess.run([self.opt_run, "-lint-checks", test.getSourcePath()],
                              capture_output=True, text=True, errors="replace")
        if "[check-directive]" not in lint.stderr:
            return self.plain.execute(test, lit_config)
        results = importlib.import_module("lit.Test")
        return results.Result(results.FAIL, lint.stderr)


def offer_mesa(config: Any, tools: str) -> None:
    """With $NIRTEXT_MESA set, there are the features `mesa` and, say, `mesa-26.1`."""
    # lit starts each test with few of the user's variables, and in a folder of its own.
    for name in ("HOME", "XDG_CACHE_HOME", "NIRTEXT_MESA_LDFLAGS", "NIR_DEBUG"):
        if name in os.environ:
            config.environment[name] = os.environ[name]
    mesa = os.environ.get("NIRTEXT_MESA")
    if not mesa:
        return
    config.environment["NIRTEXT_MESA"] = os.path.abspath(os.path.expanduser(mesa))
    # This also builds it, so that a broken Mesa is one error, and not one for each test.
    command = [os.path.join(tools, "nir-mesa"), "version", mesa]
    version = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    if version.returncode:
        sys.exit(1)
    config.available_features.update(["mesa", "mesa-" + ".".join(version.stdout.split(".")[:2])])


def configure(config: Any, tools: Optional[str] = None, output: Optional[str] = None) -> None:
    """Makes each .nir and .test file beside the calling lit.cfg.py, and below it, a test.

    `tools` is the folder of opt-run, by default the one this file was built or installed with.
    `output` is where tests leave their %t files, by default an Output folder beside each.
    """
    tools = tools or own_tools_folder()
    # lit runs the caller with `__file__` set, and tells it of its folder in no other way.
    folder = os.path.dirname(os.path.abspath(sys._getframe(1).f_globals["__file__"]))
    config.name = "nirtext"
    config.test_format = LintedShTest(os.path.join(tools, "opt-run"))
    config.suffixes = [".nir", ".test"]
    config.excludes = ["Inputs"]
    config.test_source_root = folder
    config.test_exec_root = output or folder
    config.environment["PATH"] = os.pathsep.join([tools, llvm_tools_folder()] + os.get_exec_path())
    offer_mesa(config, tools)
    # For tests that build a plugin.
    config.environment.update(pair for pair in os.environ.items() if "PKG_CONFIG" in pair[0])
