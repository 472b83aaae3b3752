/* Works out which releases can have printed a shader. Mesa does not say, so the text has to:
 *
 *   1. The header's keys give the first set. Without any that only Mesa writes, the shader is taken
 *      for hand-written, and nothing narrows that.
 *   2. A `nir_release` line, and then the -release flag, narrow it.
 *   3. At the end, so does each operation, to the releases that have it in that form.
 *
 * What fits no release left is no fault, because engineers work between releases. It marks the set
 * as NT_RELEASES_UNLISTED, which makes the verifier lenient. */
#include "parser/state.h"

/* The set, and the release just before it. */
static nt_releases with_previous(nt_releases set) {
    return (set | nt_release_bit(nt_oldest_release(set)) >> 1) & NT_ALL_RELEASES;
}

static nt_releases narrow_or_doubt(nt_releases set, nt_releases allowed) {
    return set & allowed ? set & (allowed | ~(nt_releases)NT_ALL_RELEASES)
                         : set | NT_RELEASES_UNLISTED;
}

static nt_releases heed_hint(nt_releases set, nt_releases likely) {
    return set & likely ? narrow_or_doubt(set, likely) : set;
}

/* ---- The header */

/* Those that always print some line that this header lacks. */
static nt_releases ruled_out_by_absence(const nt_shader *shader) {
    unsigned count;
    const nt_word *keys = nt_words(NT_NAMES_constant_header_key, &count);
    nt_releases out = 0;
    for (unsigned i = 0; i < count; i++)
        out |= nt_header_get(shader, nt_word_text(&keys[i])) ? 0 : keys[i].releases;
    return out;
}

static nt_releases shown_by_header(const nt_parser *p) {
    nt_releases set = p->release.telling_keys;
    if (!set)
        return NT_DEFAULT_RELEASES;
    set = narrow_or_doubt(set, NT_ALL_RELEASES & ~ruled_out_by_absence(p->shader));
    return narrow_or_doubt(set, NT_ALL_RELEASES & ~p->release.lacking_keys);
}

void nt_parse_saw_key(nt_parser *p, const nt_word *key) {
    nt_releases telling = p->release.telling_keys;
    if (key->value)
        p->release.telling_keys =
            telling ? nt_narrow_releases(telling, key->releases) : key->releases;
    p->release.lacking_keys |= ~key->releases;
}

static nt_loc header_loc(const nt_parser *p, const char *key) {
    nt_foreach_item(line, &p->shader->header) {
        if (strcmp(line->key, key) == 0)
            return nt_shader_loc(p->shader, line->offset);
    }
    return nt_shader_loc(p->shader, 0);
}

/* Our own line outranks Mesa's, of which a reduced shader may have lost any. Those only cut a range
 * such as "before 26.2" down, and a header's form comes in before the release that has it. */
static nt_releases apply_line(nt_parser *p, nt_releases shown, const char *line) {
    nt_releases stated = nt_read_releases(nt_span_of(line));
    if (!stated) {
        nt_warning(p->diags, header_loc(p, "nir_release"), "unknown-release",
                   "'%.80s' is no release of Mesa, and is ignored", line);
        return shown | NT_RELEASES_UNLISTED;
    }
    /* We write 22.3 or 24.0 unasked, for whatever looks like them. */
    p->release.is_stated = nt_all_have(stated, NT_FEATURE_own_format);
    if (shown & NT_RELEASES_ASSUMED || !(stated & NT_RELEASES_UNLISTED))
        return stated;
    return narrow_or_doubt(stated, with_previous(shown));
}

static nt_releases apply_flag(nt_parser *p, nt_releases shown, nt_releases stated) {
    if (shown & NT_RELEASES_ASSUMED || shown & stated & NT_ALL_RELEASES) {
        p->release.is_stated = true;
        bool keeps_whole = shown & NT_RELEASES_ASSUMED || stated & NT_RELEASES_BETWEEN;
        return keeps_whole ? stated : narrow_or_doubt(stated, shown & NT_ALL_RELEASES);
    }
    nt_buf name = {0};
    nt_spell_releases(shown, &name);
    nt_warning(p->diags, header_loc(p, "shader"), "release-mismatch",
               "-release is ignored, because the header shows Mesa %s", nt_buf_text(&name));
    nt_buf_free(&name);
    return shown;
}

/* Goes back to an older release than the header shows. Its print has to say so, because a pass may
 * remove what told. */
static void fall_back(nt_parser *p, nt_releases older) {
    nt_set_releases(p->shader, older | NT_RELEASES_UNLISTED);
    p->release.of_header = p->shader->releases;
    p->release.needs_line = true;
}

/* The releases just before 26.1 have its header, but the float controls of 25.2. Likewise those
 * just after 24.0 may have those of 25.0. A number that means nothing in one layout shows it. */
static void heed_float_controls(nt_parser *p) {
    nt_releases set = p->shader->releases & NT_ALL_RELEASES;
    nt_releases fitting = nt_float_controls_fit(&p->shader->info);
    nt_releases neighbours = (set >> 1 | set << 1) & fitting;
    if (!(set & fitting) && neighbours)
        fall_back(p, nt_release_bit(nt_newest_release(neighbours)));
}

void nt_parse_end_header(nt_parser *p) {
    if (p->past_header)
        return;
    p->past_header = true;
    nt_releases set = shown_by_header(p);
    const char *line = nt_header_get(p->shader, "nir_release");
    set = line ? apply_line(p, set, line) : set;
    /* Releases that are only assumed give a hand-written file its meaning, and no more. */
    nt_releases given = p->options->releases;
    set = set & given & NT_RELEASES_ASSUMED ? given : set;
    nt_releases unflagged = set;
    set = given && !(given & NT_RELEASES_ASSUMED) ? apply_flag(p, set, given) : set;
    p->release.needs_line = set != unflagged || (!line && !nt_all_have(set, NT_FEATURE_own_format));
    p->release.of_header = set;
    nt_set_releases(p->shader, set);
    if (!line && !p->release.is_stated && !nt_is_hand_written(p->shader) &&
        p->shader->info.printed_float_controls)
        heed_float_controls(p);
}

/* ---- The body */

unsigned nt_parse_saw_exact_mark(nt_parser *p) {
    nt_releases set = p->shader->releases;
    if (!(set & NT_FEATURE_fp_math_ctrl))
        return NT_EXACT;
    bool may_widen = !p->release.is_stated && !(set & NT_RELEASES_ASSUMED);
    nt_releases older = (may_widen ? with_previous(set) : set) & NT_ALL_RELEASES &
                        ~(nt_releases)NT_FEATURE_fp_math_ctrl;
    if (!older)
        return NT_FP_FLAGS;
    fall_back(p, older);
    return NT_EXACT;
}

void nt_parse_saw_operation(nt_parser *p, const nt_op_info *row, nt_releases releases) {
    /* Drivers change their own operations at will, and in stable branches too. So one that is of
     * another release proves nothing. */
    if (!(row->flags & NT_VENDOR))
        p->release.lacking_ops |= ~releases;
    else if (releases & p->shader->releases)
        p->release.lacking_hints |= ~releases;
}

void nt_parse_saw_old_form(nt_parser *p, nt_old_form form) {
    if (!nt_may_have(p->shader, NT_FEATURE_old_print_forms) || !nt_parse_is_dump(p))
        return;
    p->shader->pool->old_forms |= form;
    p->release.lacking_hints |= ~(nt_releases)NT_FEATURE_old_print_forms;
}

/* The releases just before 25.0 have its header, but do not mark the entry point. */
static bool lacks_entrypoint_mark(const nt_parser *p, nt_releases set) {
    nt_foreach_function(fn, p->shader) {
        if (fn->is_entrypoint)
            return false;
    }
    return set & NT_FEATURE_old_print_forms;
}

static nt_releases narrowed_by_body(const nt_parser *p) {
    const release_evidence *seen = &p->release;
    nt_releases set = seen->of_header;
    if (seen->is_stated || set & NT_RELEASES_BETWEEN)
        return set;
    set = narrow_or_doubt(set, NT_ALL_RELEASES & ~seen->lacking_ops);
    set = heed_hint(set, NT_ALL_RELEASES & ~seen->lacking_hints);
    const char *next_stage = p->shader->info.next_stage;
    if (next_stage && strcmp(next_stage, "MESA_SHADER_VERTEX") == 0)
        set = heed_hint(set, NT_FEATURE_vertex_as_next_stage);
    /* An application's shader, with the `continue` of earlier releases. */
    bool old_continue = p->has_continue && !p->has_continue_construct && nt_parse_is_dump(p) &&
                        p->shader->info.source_hash &&
                        nt_all_have(set, NT_FEATURE_continue_constructs);
    if (old_continue)
        return seen->of_header | NT_RELEASES_UNLISTED;
    /* A snapshot has some of the next release's operations before it has all of its meanings. */
    if (seen->has_unknown || lacks_entrypoint_mark(p, set))
        set |= (with_previous(set) & seen->of_header) | NT_RELEASES_UNLISTED;
    return set;
}

/* Mesa 25.0 leaves room for all the numbers that it ever handed out, which only the columns tell.
 */
static uint8_t name_width_of(const nt_parser *p, const nt_function *fn) {
    nt_foreach_block(block, fn) {
        nt_foreach_instr(instr, block) {
            if (!nt_has_def(instr) || instr->offset == NT_NO_OFFSET)
                continue;
            nt_span line = nt_parse_rest(p, p->text + instr->offset),
                    result = nt_span_cut(&line, '=');
            size_t fixed = strlen("32x16 %") + (fn->divergence_info ? strlen("con ") : 0);
            bool is_plain = result.length > fixed && !nt_span_find(result, ".");
            return is_plain ? (uint8_t)NT_MIN(result.length - fixed, 10) : 0;
        }
    }
    return 0;
}

void nt_parse_end_release(nt_parser *p) {
    if (nt_is_hand_written(p->shader))
        return;
    nt_releases set = narrowed_by_body(p);
    if (p->release.needs_line)
        nt_state_releases(p->shader, set);
    else
        nt_set_releases(p->shader, set);
    if (p->release.rows_chosen && (set ^ p->release.of_header) & NT_ALL_RELEASES)
        nt_parse_choose_rows_again(p);
    if (set & NT_FEATURE_old_print_forms && nt_parse_is_dump(p)) {
        nt_foreach_body(fn, p->shader)
            fn->name_width = name_width_of(p, fn);
    }
}
