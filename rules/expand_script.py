"""usage: expand_script.py PATH TREE-FILE RELEASE < SCRIPT

Runs one of Mesa's algebraic scripts with a stand-in for nir_algebraic, and prints the rules that it
defines as a rule file. PATH names the script. The Mesa tree around PATH, or else around TREE-FILE,
gives nir_opcodes.py and, if RELEASE is empty, the release.

nir-prove has this text built in, and gives it to `python3 -c`."""

import argparse
import ast
import enum
import itertools
import os
import pathlib
import sys
import traceback
import types
from typing import Any, Dict, List, NamedTuple, Optional, Sequence, Tuple


class TestStatus(enum.Enum):
    """The values are Mesa's, so that a rule prints as it does there."""

    PASS = (0,)
    XFAIL = (1,)
    UNSUPPORTED = (2,)


class Origin(NamedTuple):
    line: int
    made: int  # the tick at which it was first seen
    written: bool  # as a tuple in the source, and not computed
    rule: Any  # kept alive, so that no other object gets its id


class Origins:
    """Which line made each tuple. A rule that is written out has its own line. One that a helper
    computed has the line of the outermost call that it came out of."""

    def __init__(self) -> None:
        self.by_id: Dict[int, Origin] = {}
        self.tick = itertools.count().__next__

    def written(self, value: Tuple[Any, ...], line: int) -> Tuple[Any, ...]:
        value = tuple(list(value))  # Python shares equal constants between lines
        self.by_id[id(value)] = Origin(line, self.tick(), True, value)
        return value

    def computed(self, start: int, value: Any, line: int) -> Any:
        for item in value if isinstance(value, list) else [value]:
            if isinstance(item, tuple):
                old = self.by_id.get(id(item))
                if not old or (old.made > start and not old.written):
                    self.by_id[id(item)] = Origin(line, self.tick(), False, item)
        return value

    def line_of(self, rule: Any, otherwise: int) -> int:
        origin = self.by_id.get(id(rule))
        return origin.line if origin else otherwise


class Tracer(ast.NodeTransformer):
    """Rewrites the script so that it reports its tuples to `_origins`."""

    @staticmethod
    def call(method: str, *args: ast.expr) -> ast.Call:
        function = ast.Attribute(ast.Name("_origins", ast.Load()), method, ast.Load())
        return ast.Call(function, list(args), [])

    def visit_Tuple(self, node: ast.Tuple) -> ast.expr:
        self.generic_visit(node)
        # One that starts with a string is an expression, and not a rule.
        if not isinstance(node.ctx, ast.Load) or not node.elts or \
                isinstance(node.elts[0], (ast.Constant, ast.JoinedStr)):
            return node
        return ast.copy_location(self.call("written", node, ast.Constant(node.lineno)), node)

    def trace_computed(self, node: ast.expr) -> ast.expr:
        self.generic_visit(node)
        traced = self.call("computed", self.call("tick"), node, ast.Constant(node.lineno))
        return ast.copy_location(traced, node)

    def visit_Call(self, node: ast.Call) -> ast.expr:
        return self.trace_computed(node)

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        return self.trace_computed(node) if isinstance(node.op, ast.Add) else node


def type_sizes(name: str) -> List[int]:
    """All that scripts take from nir_opcodes, for one that lies in no tree."""
    base = name.rstrip("0123456789")
    if base != name:
        return [int(name[len(base):])]
    return {"bool": [1, 8, 16, 32], "float": [16, 32, 64]}.get(name, [1, 8, 16, 32, 64])


def find_tree(*paths: str) -> Optional[pathlib.Path]:
    folders = (folder for path in paths for folder in pathlib.Path(path).resolve().parents)
    return next((f for f in folders if (f / "src/compiler/nir/nir_algebraic.py").is_file()), None)


def add_module(name: str, **members: Any) -> None:
    sys.modules[name] = types.ModuleType(name)
    vars(sys.modules[name]).update(members)


def fill_arguments(import_path: str) -> None:
    """A script requires the folder of nir_algebraic.py, or the files to write."""
    parse = argparse.ArgumentParser.parse_known_args

    def parse_filled(parser: argparse.ArgumentParser, *_: Any, **__: Any) -> Any:
        words: List[str] = []
        for action in parser._actions:
            if action.required:
                words += action.option_strings[:1]
                words.append(import_path if "import" in action.dest else os.devnull)
        return parse(parser, words)

    setattr(argparse.ArgumentParser, "parse_known_args", parse_filled)


def run(path: str, source: bytes, tree: Optional[pathlib.Path]) -> List[str]:
    origins = Origins()
    lines: List[str] = []

    class AlgebraicPass:
        def __init__(self, pass_name: str, transforms: Sequence[Any], *_: Any, **__: Any) -> None:
            here = sys._getframe(1).f_lineno
            lines.append(f"%pass {' '.join(pass_name.split())}")
            for rule in transforms:
                lines.extend([f"%line {origins.line_of(rule, here)}", f"{tuple(rule)!r}"])

        def render(self) -> str:
            return ""

        render_tests = render

    add_module("nir_algebraic", AlgebraicPass=AlgebraicPass, TestStatus=TestStatus,
               ignore_exact=lambda *expression: (*expression, "ignore_exact"))
    folder = os.path.dirname(os.path.abspath(path))
    import_path = str(tree / "src/compiler/nir") if tree else folder
    if not tree:
        add_module("nir_opcodes", type_sizes=type_sizes)
    sys.path[:0] = [folder, import_path]
    sys.argv = [path]
    fill_arguments(import_path)
    traced = ast.fix_missing_locations(Tracer().visit(ast.parse(source, path)))
    try:
        exec(compile(traced, path, "exec"),
             {"__name__": "__main__", "__file__": path, "_origins": origins})
    except SystemExit as ending:
        if ending.code:
            raise
    return lines


def describe_failure(path: str, error: BaseException) -> str:
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__)
             if frame.filename == path]
    if isinstance(error, SyntaxError):
        return f"line {error.lineno}: SyntaxError: {error.msg}"
    return f"{f'line {lines[-1]}: ' if lines else ''}{type(error).__name__}: {error}"


def main() -> None:
    path, tree_file, release = sys.argv[1:]
    tree = find_tree(path, tree_file)
    source = sys.stdin.buffer.read()
    if not release and tree and (tree / "VERSION").is_file():
        release = (tree / "VERSION").read_text(encoding="utf-8").strip()
    elif not release and b"nir_algebraic.ignore_exact" in source:
        release = "25.2"
    # What the script prints is the C code that it means to generate.
    output = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    try:
        lines = run(path, source, tree)
    except (Exception, SystemExit) as error:
        sys.exit(describe_failure(path, error))
    if not lines:
        sys.exit("it makes no AlgebraicPass")
    header = [f"%release {release}"] if release else []
    header.append(f"%line 1 {' '.join(path.splitlines())}")
    with output:
        output.write(os.fsencode("".join(f"{line}\n" for line in header + lines)))


if __name__ == "__main__":
    main()
