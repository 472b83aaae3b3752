"""Prints, with their CHECK lines, nests of loops whose innermost counter is read after each loop.

In function `mainK`, lanes leave the loop at depth K apart, and every other loop together.
"""

DEPTH = 17


def function(apart):
    yield f"impl main{apart} {{  // DIV-LABEL: impl main{apart} {{"
    yield f"// LCSSA-LABEL: impl main{apart} {{"
    yield "32 %zero = load_const (0)"
    yield "32 %lane = @load_local_invocation_index"
    yield "32 %size = @load_subgroup_size"
    yield "1 %apart = ieq %lane, %zero"
    yield "1 %together = ieq %size, %zero"
    yield from ["loop {"] * (DEPTH - 1)
    yield "block before:\nloop {"
    yield "32 %count = phi before: %zero, again: %next"
    yield "32 %next = iadd %count, %size"
    for depth in range(DEPTH, 0, -1):
        yield f"if {'%apart' if depth == apart else '%together'} {{\nbreak\n}}"
        yield "block again:\n}" if depth == DEPTH else "}"
        inner = "%next" if depth == DEPTH else f"[[PHI{depth + 1}]]"
        yield f"32 %at{depth} = ineg %next"
        yield f"// LCSSA: [[PHI{depth}:%[0-9]+]] = phi b{{{{[0-9]+}}}}: {inner}"
        yield f"// LCSSA-NEXT: %at{depth} = ineg [[PHI{depth}]]"
        yield f"// DIV: {'div' if depth <= apart else 'con'} 32 %at{depth} = ineg"
    yield "}"


print("\n".join(line for apart in range(1, DEPTH + 1) for line in function(apart)))
