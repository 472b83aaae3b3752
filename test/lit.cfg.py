# Run with: tools/lit/nir-lit -sv --param build=build test[/FOLDER[/FILE]]
# Files in a folder named Inputs are not tests.
import os
import shutil
import sys

import nirtext_lit

config, lit_config = globals()["config"], globals()["lit_config"]
root = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
build = os.path.abspath(lit_config.params.get("build", os.path.join(root, "build")))

nirtext_lit.configure(config, tools=build, output=os.path.join(build, "test", "lit"))
config.substitutions += [
    # `%status 3 nir-check a b` passes only if the command exits with that status.
    ("%status", "sh " + os.path.join(root, "test", "status.sh")),
    ("%build", build),
    ("%root", root),
    ("%python", sys.executable),
]
config.environment["PYTHONDONTWRITEBYTECODE"] = "1"
# A sanitizer's finding must not look like one of our own statuses.
config.environment["ASAN_OPTIONS"] = "exitcode=99"
config.environment["UBSAN_OPTIONS"] = "halt_on_error=1:print_stacktrace=1:exitcode=99"
config.available_features.update(filter(shutil.which, ["z3", "cvc5", "dot", "vim"]))
