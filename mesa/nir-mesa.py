#!@PYTHON@ -IS
"""Builds nirtext's adapter against a Mesa; see nirtext_mesa/command.py."""

import os
import sys

if __name__ == "__main__":
    # A cache under share/ would outlive the package.
    sys.dont_write_bytecode = True
    # A whole path in a build, and one from this folder once installed.
    sys.path.insert(0, os.path.join(os.path.dirname(os.path.realpath(__file__)), "@DATA@"))
    from nirtext_mesa.command import main

    sys.exit(main(sys.argv[1:], "@VERSION@"))
