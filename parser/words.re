/* re2c's settings, and the patterns that the lexer and its lookahead share. */
/*!re2c
    re2c:api:style = free-form;
    re2c:define:YYCTYPE = "unsigned char";
    re2c:define:YYCURSOR = at;
    re2c:define:YYMARKER = marker;
    re2c:define:YYCTXMARKER = context;
    re2c:yyfill:enable = 0;
    re2c:sentinel = 0;
    re2c:flags:bit-vectors = 1;

    blank    = [ \t];
    any      = [^\n\x00];
    digits   = [0-9]+;
    hex      = "0x" [0-9a-f]+;
    word     = [A-Za-z_] [A-Za-z0-9_]*;
    value    = "%" (digits | word) | "ssa_" digits;
    register = "r" digits;
    exponent = [eE] [+-]? digits;
    literal  = "-"? (digits ("." [0-9]*)? exponent? | "0" [xX] [0-9a-fA-F.]+ ([pP] [+-]? digits)?
                     | "inf" | "nan") | "true" | "false";
    tex_op   = "tex" | "txb" | "txl" | "txd" | "txf" | "txf_ms" | "txs" | "tg4" | "lod"
             | "query_levels" | "texture_samples";
    remark   = "/*" ([^*\n\x00] | "*"+ [^*/\n\x00])* "*"+ "/";
    position = hex (blank any* ":" digits ":" digits)? (blank "nir:" digits)?;
*/
