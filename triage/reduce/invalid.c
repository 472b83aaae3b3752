/* An invalid shader is reduced too, to the error that the verifier reports first. */
#include "triage/reduce/cut.h"
#include "utils/span.h"
#include "verifier/verifier.h"

/* Values, blocks and widths are renumbered by the cuts, so digits and names do not count. */
static uint64_t kind_of(const nt_diag *error) {
    uint64_t hash = nt_hash_bytes(error->code, strlen(error->code));
    for (const char *c = error->message; *c; c += *c == '%' ? strcspn(c, " ") : 1)
        hash = nt_is_digit(*c) ? hash : nt_hash_combine(hash, (uint8_t)*c);
    return hash;
}

nt_faults nt_find_faults(nt_shader *shader, uint64_t wanted) {
    nt_faults found = {.kind = wanted};
    nt_diags diags = {0};
    nt_verify(shader, &diags);
    nt_foreach_item(diag, &diags.list) {
        if (diag->severity != NT_ERROR)
            continue;
        if (!found.kind)
            found.kind = kind_of(diag);
        found.of_kind += kind_of(diag) == found.kind;
    }
    found.others = diags.errors - found.of_kind;
    nt_diags_clear(&diags);
    return found;
}
