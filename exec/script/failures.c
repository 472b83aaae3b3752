/* Reports a probe that fails, unless what it read was made up. */
#include "exec/script/runner.h"

typedef struct failure {
    uint64_t message; /* its hash */
    uint32_t repeats; /* under other guesses */
} failure;

static void note_failure(nt_runner *r, const nt_buf *message, nt_address at) {
    nt_rehearsal *rehearsal = r->rehearsal;
    uint64_t hash = nt_hash_bytes(message->data, message->length);
    failure **known =
        (failure **)nt_map_slot(&rehearsal->arena, &rehearsal->failures, r->result.probes);
    if (r->env.guess) {
        if (*known && (*known)->message == hash)
            (*known)->repeats++;
        return;
    }
    if (!rehearsal->failed_dispatch) {
        rehearsal->failed_dispatch = r->dispatches;
        rehearsal->failed_at = at;
    }
    if (!*known) {
        *known = nt_new(&rehearsal->arena, failure);
        (*known)->message = hash;
    }
}

void nt_fail_probe(nt_runner *r, nt_span word, nt_buf *message, nt_address at) {
    const failure *known = nt_map_get(&r->rehearsal->failures, r->result.probes);
    if (r->is_rehearsal) {
        note_failure(r, message, at);
    } else if (known && known->repeats < r->rehearsal->guesses && !r->is_replay) {
        nt_warning(r->diags, nt_runner_loc(r, word), "made-up",
                   "%s; but that comes from a texture or an operation that is not modelled, so it "
                   "is made up",
                   nt_buf_text(message));
        r->result.unjudged_probes++;
    } else {
        nt_error(r->diags, nt_runner_loc(r, word), "probe", "%s", nt_buf_text(message));
        r->result.failed_probes++;
    }
    nt_buf_free(message);
}
