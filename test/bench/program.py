"""Builds a structured program in SSA form, and writes it both as NIR and as LLVM IR.

Assign to `program[name]`, and the phis follow. Every value is a 32-bit integer or a comparison.
Nothing is indented, so that the text of a deep nest grows no faster than the program.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

LLVM_NAMES = {"iadd": "add", "imul": "mul", "iand": "and", "ixor": "xor", "ushr": "lshr",
              "ult": "icmp ult"}
NIR_HEAD = """shader: MESA_SHADER_COMPUTE
workgroup_size: 64, 1, 1
decl_function main () (entrypoint)
impl main {
block b0:
32 %0 = @load_local_invocation_index
32 %1 = load_const (0x00000000)
32 %2 = load_const (0x00000002)
32 %3 = ishl %0, %2
32 %4 = load_const (0x00000004)
32 %5 = @load_ssbo (%1, %3) (access=none, align_mul=4, align_offset=0)
32 %6 = @load_push_constant (%1) (base=0, range=8, align_mul=4, align_offset=0)
32 %7 = @load_push_constant (%4) (base=0, range=8, align_mul=4, align_offset=0)"""
NIR_TAIL = "@store_ssbo ({}, %1, %3) (wrmask=x, access=none, align_mul=4, align_offset=0)\n}}\n"
LLVM_HEAD = "define i32 @main(i32 %v0, i32 %v5, i32 %v6, i32 %v7) {\nb0:"


class Value(NamedTuple):
    nir: str
    llvm: str


class Edge(NamedTuple):
    """A block that is left, and what the variables hold there."""

    block: int
    variables: dict[str, Value]


@dataclass
class Branch:
    line: int  # of the LLVM `br`, written once the else arm has a number
    condition: Value
    before: Edge
    arms: list[tuple[Edge, int]] = field(default_factory=list)


@dataclass
class Loop:
    header: int
    entry: Edge
    phis: dict[str, tuple[Value, int, int]]  # with its line in each text
    exits: list[tuple[Edge, int]] = field(default_factory=list)


def numbered(number: int) -> Value:
    return Value(f"%{number}", f"%v{number}")


class Program:
    """Starts with `a` loaded, `b` the invocation's index, and `c` and `u` uniform."""

    def __init__(self) -> None:
        self.nir, self.llvm = [NIR_HEAD], [LLVM_HEAD]
        self.size = 8
        self.block = 0
        self.variables = {"a": numbered(5), "b": numbered(0), "c": numbered(6), "u": numbered(7)}
        self.constants = {0: Value("%1", "0"), 2: Value("%2", "2"), 4: Value("%4", "4")}
        self.branches: list[Branch] = []
        self.loops: list[Loop] = []

    def __getitem__(self, name: str) -> Value:
        return self.variables[name]

    def __setitem__(self, name: str, value: Value) -> None:
        self.variables[name] = value

    def fresh(self) -> Value:
        self.size += 1
        return numbered(self.size - 1)

    def value(self, operand: "Value | str | int") -> Value:
        if isinstance(operand, Value):
            return operand
        if isinstance(operand, str):
            return self[operand]
        if operand in self.constants:
            return self.constants[operand]
        name = self.fresh().nir
        self.nir.append(f"32 {name} = load_const (0x{operand:08x})")
        return Value(name, str(operand))

    def op(self, name: str, *operands: "Value | str | int") -> Value:
        values, result = [self.value(each) for each in operands], self.fresh()
        bits = 1 if name == "ult" else 32
        self.nir.append(f"{bits} {result.nir} = {name} " + ", ".join(v.nir for v in values))
        words = [v.llvm for v in values] + ["-1"] * (name == "inot")
        self.llvm.append(f"{result.llvm} = {LLVM_NAMES.get(name, 'xor')} i32 " + ", ".join(words))
        return result

    def store(self, name: str) -> None:
        self.nir.append(NIR_TAIL.format(self[name].nir).splitlines()[0])
        self.llvm.append(f"store volatile i32 {self[name].llvm}, ptr null")

    def edge(self) -> Edge:
        return Edge(self.block, dict(self.variables))

    def leave(self) -> tuple[Edge, int]:
        """The current block's edge, and a line for its jump."""
        self.llvm.append("")
        return self.edge(), len(self.llvm) - 1

    def next_block(self) -> None:
        self.block += 1
        self.nir.append(f"block b{self.block}:")
        self.llvm.append(f"b{self.block}:")

    @staticmethod
    def phi(result: Value, name: str, edges: list[Edge]) -> tuple[str, str]:
        sources = [(edge.block, edge.variables[name]) for edge in edges]
        return (f"32 {result.nir} = phi " + ", ".join(f"b{b}: {v.nir}" for b, v in sources),
                f"{result.llvm} = phi i32 " + ", ".join(f"[{v.llvm}, %b{b}]" for b, v in sources))

    def join(self, jumps: list[tuple[Edge, int]], names: dict[str, Value]) -> None:
        """Closes an if or a loop. Variables that were made inside it end with it."""
        self.nir.append("}")
        self.next_block()
        edges = [edge for edge, _ in jumps]
        for _, line in jumps:
            self.llvm[line] = f"br label %b{self.block}"
        self.variables = {name: edges[0].variables[name] for name in names}
        for name in names:
            if any(edge.variables[name] != self[name] for edge in edges):
                self[name] = self.fresh()
                nir, llvm = self.phi(self[name], name, edges)
                self.nir.append(nir)
                self.llvm.append(llvm)

    def begin_if(self, condition: Value) -> None:
        before, line = self.leave()
        self.branches.append(Branch(line, condition, before))
        self.nir.append(f"if {condition.nir} {{")
        self.next_block()

    def begin_else(self, jumped: bool = False) -> None:
        branch = self.branches[-1]
        if not jumped:
            branch.arms.append(self.leave())
        self.nir.append("} else {")
        self.next_block()
        self.llvm[branch.line] = (f"br i1 {branch.condition.llvm}, "
                                  f"label %b{branch.before.block + 1}, label %b{self.block}")
        self.variables = dict(branch.before.variables)

    def end_if(self) -> None:
        if not self.llvm[self.branches[-1].line]:
            self.begin_else()
        branch = self.branches.pop()
        self.join([*branch.arms, self.leave()], branch.before.variables)

    def begin_loop(self, *carried: str) -> None:
        """`carried` are the variables that the loop assigns."""
        self.llvm.append(f"br label %b{self.block + 1}")
        loop = Loop(self.block + 1, self.edge(), {})
        self.loops.append(loop)
        self.nir.append("loop {")
        self.next_block()
        for name in carried:
            self[name] = self.fresh()
            loop.phis[name] = (self[name], len(self.nir), len(self.llvm))
            self.nir.append("")
            self.llvm.append("")

    def break_if(self, condition: Value) -> None:
        self.begin_if(condition)
        self.nir.append("break")
        self.loops[-1].exits.append(self.leave())
        self.begin_else(jumped=True)
        self.end_if()

    def end_loop(self) -> None:
        loop = self.loops.pop()
        edges = [loop.entry, self.edge()]
        for name, (result, nir_line, llvm_line) in loop.phis.items():
            self.nir[nir_line], self.llvm[llvm_line] = self.phi(result, name, edges)
        self.llvm.append(f"br label %b{loop.header}")
        self.join(loop.exits, loop.entry.variables)

    def finish(self) -> tuple[str, str]:
        """Stores a + b + c, and gives the two texts."""
        total = self.op("iadd", self.op("iadd", "a", "b"), "c")
        return ("\n".join([*self.nir, NIR_TAIL.format(total.nir)]),
                "\n".join([*self.llvm, f"ret i32 {total.llvm}\n}}\n"]))
