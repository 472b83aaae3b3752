/* Lets tests call the evaluator. Each line of standard input,
 *
 *     [ftz] [rtz] [24.0 | 22.3] OPCODE BITS SOURCE... [-> anything]
 *
 * is printed with `-> RESULT [poison] [unspecified]` as its end. Components are in hex, and parted
 * by commas. Lines that start with a slash and empty ones are skipped. */
#include <stdio.h>
#include <stdlib.h>

#include "ir/eval/eval.h"

static const char *const blanks = " \n";

static bool read_mode(const char *word, nt_alu_call *call) {
    if (!strcmp(word, "ftz"))
        call->float_controls |= NT_FLOAT_CONTROLS_denorm_flush16 * 7;
    else if (!strcmp(word, "rtz"))
        call->float_controls |= NT_FLOAT_CONTROLS_round_zero16 * 7;
    else if (!strcmp(word, "24.0") || !strcmp(word, "22.3"))
        call->release = word[1] == '4' ? NT_RELEASE_24_0 : NT_RELEASE_22_3;
    else
        return false;
    return true;
}

static unsigned read_components(char *word, uint64_t *values) {
    unsigned count = 0;
    do
        values[count++] = strtoull(word, &word, 16);
    while (*word++ == ',' && count < NT_MAX_COMPONENTS);
    return count;
}

static void print_result(const nt_alu_call *call, const uint64_t *const *srcs) {
    const nt_op_info *info = call->info;
    uint64_t dest[NT_MAX_COMPONENTS];
    nt_undefined undefined = nt_eval_alu(call, srcs, dest);
    unsigned size = nt_type_size(info->dest_type) ? nt_type_size(info->dest_type) : call->bit_size;
    unsigned width = info->dest_components ? info->dest_components : call->num_components;
    for (unsigned i = 0; i < width; i++)
        printf("%s%0*llx", i ? "," : "-> ", (int)(size + 3) / 4, (unsigned long long)dest[i]);
    printf("%s%s\n", undefined.poison ? " poison" : "",
           undefined.unspecified ? " unspecified" : "");
}

static char *next_word(char **rest) {
    char *word = strtok_r(NULL, blanks, rest);
    if (word)
        printf("%s ", word);
    return word;
}

static bool run_line(char *rest) {
    nt_alu_call call = {.num_components = 1};
    char *word = next_word(&rest);
    while (word && read_mode(word, &call))
        word = next_word(&rest);
    const nt_word *op = word ? nt_lookup(NT_NAMES_alu, nt_span_of(word)) : NULL;
    if (!op || !(word = next_word(&rest)))
        return false;
    call.info = nt_op_row(op->value, nt_release_bit(call.release));
    call.bit_size = strtoul(word, NULL, 10);

    uint64_t values[NT_MAX_SRCS][NT_MAX_COMPONENTS] = {0};
    const uint64_t *srcs[NT_MAX_SRCS];
    for (unsigned s = 0; s < call.info->num_srcs; s++) {
        if (!(word = next_word(&rest)))
            return false;
        unsigned count = read_components(word, values[s]);
        if (!call.info->src_components[s])
            call.num_components = count;
        srcs[s] = values[s];
    }
    print_result(&call, srcs);
    return true;
}

int main(void) {
    char line[1024];
    while (fgets(line, sizeof line, stdin)) {
        if (!strchr("/\n", line[0]) && !run_line(line)) {
            puts("is malformed");
            return 1;
        }
    }
    return 0;
}
