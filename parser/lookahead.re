/* Included by lexer.re: what stands ahead of the cursor, where that decides what a token is. */

static bool starts_operand(const char *at) {
    const char *marker;
    /*!re2c
        blank* ("%" | "ssa_" [0-9] | register blank* [,[()\n]) { return true; }
        *                                                    { return false; }
    */
}

/* Where only the short form has it: a constant, or the address of a variable. */
static bool starts_short_operand(const char *at) {
    const char *marker;
    /*!re2c
        blank* (literal blank* [,)(/\n] | "&" word) { return true; }
        *                                          { return false; }
    */
}

/* After the operands of a texture instruction come numbers too: `0.0 (lod), 2 (texture)`. */
static bool starts_tex_field(const char *at) {
    const char *marker;
    /*!re2c
        blank* digits blank* "(" ("texture" | "sampler" | "gather_component") ")" { return true; }
        * { return false; }
    */
}

/* Whether more code follows a brace on its line. */
static bool starts_code(const char *at) {
    const char *marker;
    /*!re2c
        blank* ("\n" | "//" | "/*" | "error:" | "(pass_flags:") { return false; }
        * { return true; }
    */
}

/* A constant's value, which Mesa repeats at each use. */
static const char *skip_constant(const char *at) {
    const char *start = at, *marker;
    /*!re2c
        blank* "(" ("-"? ([0-9] | "inf" | "nan") | "true" | "false") [^)\n\x00]* ")" { return at; }
        * { return start; }
    */
}

nt_span nt_parse_repeated_constant(const char *at) {
    const char *end = skip_constant(at);
    return end == at ? (nt_span){at, 0} : nt_span_between(skip_blanks(at) + 1, end - 1);
}

/* In a phi, the name of a value that is not defined yet runs up to the next predecessor. */
static const char *skip_to_predecessor(const char *at) {
    for (const char *start = at, *marker;; start = at) {
        /*!re2c
            "," blank* "b" digits ":" | blank+ "//" | "\n" | "\x00" { return start; }
            * { continue; }
        */
    }
}
