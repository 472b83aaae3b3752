#!/usr/bin/env python3
"""Prints a compute shader of a given shape, SCALE times its base size of about 500 instructions."""

import argparse
from typing import Callable

from program import Program


def line(p: Program, scale: int) -> None:
    """One block of arithmetic, with work for algebraic."""
    for i in range(100 * scale):
        p["a"] = p.op("ixor", p.op("iadd", p.op("imul", "a", 4), "b"), i)
        p["b"] = p.op("iadd", p.op("iadd", "b", 0), p.op("ushr", "a", 2))
        p["c"] = p.op("iadd", p.op("inot", p.op("inot", "c")), p.op("iand", "a", "a"))


def ifs(p: Program, scale: int) -> None:
    """A row of small ifs over the same two variables."""
    for i in range(100 * scale):
        p.begin_if(p.op("ult", "b", "a"))
        p["a"] = p.op("iadd", "a", "c")
        p.begin_else()
        p["b"] = p.op("ixor", "b", "a")
        p.end_if()
        p["c"] = p.op("iadd", "c", i + 1)


def ifs_live(p: Program, scale: int) -> None:
    """A row of ifs, each with a result that is read only at the end."""
    results = []
    for i in range(100 * scale):
        p["v"] = p["b"]
        p.begin_if(p.op("ult", i, "a"))
        p["v"] = p.op("imul", "b", "c")
        p.end_if()
        results.append(p["v"])
    for result in results:
        p["c"] = p.op("iadd", p.op("imul", "c", "b"), result)


def if_nest(p: Program, scale: int) -> None:
    """Ifs inside ifs."""
    for i in range(10 * scale):
        p.begin_if(p.op("ult", i, "a"))
        p["a"] = p.op("ixor", "a", "b")
        p["b"] = p.op("iadd", "b", "a")
    for _ in range(10 * scale):
        p.end_if()


def invariant(p: Program, i: int, factor: str) -> None:
    p["t"] = p.op("imul", p.op("ixor", "u", i + 1), factor)


def begin_counted(p: Program, counter: str, *carried: str) -> None:
    p[counter] = p.value(0)
    p.begin_loop(counter, *carried)


def end_counted(p: Program, counter: str) -> None:
    p[counter] = p.op("iadd", counter, 1)
    p.break_if(p.op("ult", "c", counter))
    p.end_loop()


def loop_nest(p: Program, scale: int) -> None:
    """Loops inside loops, each with invariant work."""
    for i in range(5 * scale):
        begin_counted(p, f"i{i}", "a")
        invariant(p, i, "c")
        p["a"] = p.op("iadd", "a", "t")
    for i in reversed(range(5 * scale)):
        end_counted(p, f"i{i}")


def loops(p: Program, scale: int) -> None:
    """A row of small loops, each with a swap and invariant work."""
    for i in range(50 * scale):
        begin_counted(p, "i", "a", "b")
        invariant(p, i, "c")
        p["a"], p["b"] = p["b"], p.op("iadd", "a", "t")
        end_counted(p, "i")


def swap(p: Program, scale: int) -> None:
    """One loop with many phis, in cycles of two and of three."""
    names = [f"v{i}" for i in range(100 * scale)]
    for i, name in enumerate(names):
        p[name] = p.op("iadd", "a", i)
    begin_counted(p, "i", *names)
    p.break_if(p.op("ult", "c", "i"))
    old = [p[name] for name in names]
    for i, name in enumerate(names):
        p[name] = old[i - i % 5 + (1, 0, 3, 4, 2)[i % 5]]
    p["i"] = p.op("iadd", "i", 1)
    p.end_loop()
    for name in names:
        p["b"] = p.op("iadd", p.op("imul", "b", "c"), name)


def breaks(p: Program, scale: int) -> None:
    """One loop with many exits, and so a few phis with very many operands."""
    p.begin_loop("a", "b")
    for i in range(100 * scale):
        invariant(p, i, "b")
        p["a"] = p.op("iadd", "a", "t")
        p.break_if(p.op("ult", "a", "c"))
        p["b"] = p.op("ixor", "b", "a")
    p.end_loop()


def constant_ifs(p: Program, scale: int) -> None:
    """A row of ifs, each of which is decided by the result of the one before."""
    p["k"] = p.value(2)
    for i in range(30 * scale):
        p.begin_if(p.op("ult", i, "k"))
        p["k"] = p.op("iadd", "k", 2)
        p["a"] = p.op("imul", p.op("imul", "a", "b"), "c")
        p.store("a")
        p.end_if()


SHAPES: dict[str, Callable[[Program, int], None]] = {
    shape.__name__.replace("_", "-"): shape
    for shape in (line, ifs, ifs_live, if_nest, loop_nest, loops, swap, breaks, constant_ifs)}


def calls(callers: dict[str, list[str]]) -> str:
    """Functions that call those listed for them. One that calls none squares a word."""
    leaf = ["32 %z = load_const (0)", "32 %x = @load_ssbo (%z, %z)", "32 %y = imul %x, %x",
            "@store_ssbo (%y, %z, %z)"]
    bodies = {name: [f"call {callee}" for callee in callees] or leaf
              for name, callees in callers.items()}
    return "".join("\n".join([f"impl {name} {{", *body, "}\n"]) for name, body in bodies.items())


def many_functions(scale: int) -> str:
    """Each is called once."""
    leaves = [f"f{i}" for i in range(100 * scale)]
    return calls({"main": leaves, **{name: [] for name in leaves}})


def call_tree(scale: int) -> str:
    """Each level calls the next ten times. The scale is a power of ten."""
    names = ["main", *(f"f{i}" for i in range(len(str(scale)) + 1))]
    return calls({name: names[i + 1:i + 2] * 10 for i, name in enumerate(names)})


# These have no form in LLVM IR.
CALL_SHAPES = {"many-functions": many_functions, "call-tree": call_tree}


def build(shape: str, scale: int) -> Program:
    program = Program()
    SHAPES[shape](program, scale)
    return program


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter,
        epilog="\n".join(f"  {name:14} {shape.__doc__}" for name, shape
                         in [*SHAPES.items(), *CALL_SHAPES.items()]))
    parser.add_argument("shape", choices=[*SHAPES, *CALL_SHAPES], metavar="SHAPE")
    parser.add_argument("scale", type=int, metavar="SCALE")
    parser.add_argument("--llvm", action="store_true", help="print the same program as LLVM IR")
    args = parser.parse_args()
    if args.shape in CALL_SHAPES:
        print(CALL_SHAPES[args.shape](args.scale), end="")
        return
    nir, llvm = build(args.shape, args.scale).finish()
    print(llvm if args.llvm else nir, end="")


if __name__ == "__main__":
    main()
