/* Spells addresses and reads them back. A spelling holds no `#` and no `=`, and a path no blank:
 * in a name, any byte that would be in the way is written as `%20`. */
#include "exec/env/address.h"

#include <ctype.h>
#include <inttypes.h>

#include "utils/span.h"

static const char space_names[NT_NUM_SPACES][9] = {
    [NT_SPACE_UBO] = "ubo",         [NT_SPACE_SSBO] = "ssbo",         [NT_SPACE_PUSH] = "push",
    [NT_SPACE_UNIFORM] = "uniform", [NT_SPACE_CONSTANT] = "constant", [NT_SPACE_GLOBAL] = "global",
    [NT_SPACE_IMAGE] = "image",     [NT_SPACE_TEXTURE] = "texture",   [NT_SPACE_MEMORY] = "memory",
    [NT_SPACE_PAYLOAD] = "payload", [NT_SPACE_INPUT] = "input",       [NT_SPACE_OUTPUT] = "output",
    [NT_SPACE_SYSVAL] = "sysval",   [NT_SPACE_OPAQUE] = "result",     [NT_SPACE_EFFECT] = "effect",
};

enum { SLOT_WORDS = NT_SLOT_BYTES / 4, VERTEX_WORDS = NT_VERTEX_BYTES / 4, MAX_PATH = 256 };

static const char components[] = "xyzw";

const char *nt_space_name(unsigned space) {
    return space_names[space];
}

static bool has_slots(unsigned space) {
    return space == NT_SPACE_INPUT || space == NT_SPACE_OUTPUT;
}

/* A leading digit would make it a handle. */
static void spell_name(const char *name, nt_buf *out) {
    for (const unsigned char *c = (const unsigned char *)name; *c; c++) {
        bool first = c == (const unsigned char *)name;
        if (*c < 128 && (isalpha(*c) || *c == '_' || (!first && isdigit(*c))))
            nt_buf_putc(out, (char)*c);
        else
            nt_buf_printf(out, "%%%02x", *c);
    }
    if (!*name)
        nt_buf_putc(out, '%');
}

static void spell_handle(unsigned space, uint64_t handle, nt_buf *out) {
    uint64_t binding = handle & nt_bit_mask(NT_HANDLE_ELEMENT_SHIFT);
    uint64_t element = (handle & nt_bit_mask(NT_HANDLE_SET_SHIFT)) >> NT_HANDLE_ELEMENT_SHIFT;
    if (!nt_space_has_descriptors(space) || handle >> 32) {
        nt_buf_printf(out, handle < 1024 ? "%" PRIu64 : "0x%" PRIx64, handle);
        return;
    }
    nt_buf_printf(out, "%" PRIu64 ":%" PRIu64, handle >> NT_HANDLE_SET_SHIFT, binding);
    if (element)
        nt_buf_printf(out, ":%" PRIu64, element);
}

static void spell_path(const nt_environment *env, uint32_t id, nt_buf *out) {
    const nt_mem_place *place = nt_place_at(env, id);
    if (place->parent != id)
        spell_path(env, place->parent, out);
    switch ((nt_place_kind)place->kind) {
    case NT_PLACE_HANDLE: spell_handle(place->space, place->key, out); break;
    case NT_PLACE_MEMBER: nt_buf_putc(out, '.'); /* fall through */
    case NT_PLACE_NAME: spell_name(place->name ? place->name : "", out); break;
    case NT_PLACE_ELEMENT: nt_buf_printf(out, "[%" PRId64 "]", (int64_t)place->key); break;
    case NT_PLACE_OFFSET: nt_buf_printf(out, "+%" PRId64, (int64_t)place->key); break;
    }
}

static bool spell_slot(const nt_mem_place *place, unsigned stage, uint64_t word, nt_buf *out) {
    if (!has_slots(place->space) || place->kind != NT_PLACE_HANDLE || place->key)
        return false;
    bool input = place->space == NT_SPACE_INPUT;
    nt_names names = input && stage == NT_STAGE_VERTEX      ? NT_NAMES_vert_attrib
                     : !input && stage == NT_STAGE_FRAGMENT ? NT_NAMES_frag_result
                                                            : NT_NAMES_varying_slot;
    const char *slot = nt_spelling(names, word % VERTEX_WORDS / SLOT_WORDS);
    if (!slot)
        return false;
    nt_buf_printf(out, "%s.%c", slot, components[word % SLOT_WORDS]);
    if (word >= VERTEX_WORDS)
        nt_buf_printf(out, " vertex %" PRIu64, word / VERTEX_WORDS);
    return true;
}

void nt_spell_address(const nt_environment *env, unsigned stage, nt_address at, nt_buf *out) {
    const nt_mem_place *place = nt_place_at(env, at.place);
    nt_buf_printf(out, "%s ", space_names[place->space]);
    if (!spell_slot(place, stage, at.word, out)) {
        spell_path(env, at.place, out);
        nt_buf_printf(out, at.word >> 30 ? " byte 0x%" PRIx64 : " byte %" PRIu64, 4 * at.word);
    }
    if (at.owner)
        nt_buf_printf(out, " invocation %" PRIu32, at.owner - 1);
}

/* Removes what stands before the next link of a path. */
static nt_span take_link(nt_span *path) {
    size_t length = 0;
    while (length < path->length && !strchr(".[]+", path->text[length]))
        length++;
    nt_span link = {path->text, length};
    *path = nt_span_after(*path, length);
    return link;
}

static nt_span read_name(nt_environment *env, nt_span text) {
    char *name = nt_raw_array(&env->arena, char, text.length);
    size_t length = 0;
    for (size_t i = 0; i < text.length; i++) {
        int64_t byte = 0;
        if (text.text[i] != '%') {
            name[length++] = text.text[i];
        } else if (i + 2 < text.length) {
            char hex[] = {'0', 'x', text.text[i + 1], text.text[i + 2]};
            nt_span_to_int((nt_span){hex, sizeof hex}, &byte);
            name[length++] = (char)byte;
            i += 2;
        }
    }
    return (nt_span){name, length};
}

static bool read_root(nt_environment *env, nt_mem_space space, nt_span text, uint32_t *place) {
    if (!text.length)
        return false;
    if (!nt_is_digit(text.text[0])) {
        *place = nt_place_by_name(env, space, read_name(env, text));
        return true;
    }
    int64_t parts[3] = {0};
    unsigned count = 0;
    while (text.length) {
        if (count == NT_COUNT(parts) || !nt_span_to_int(nt_span_cut(&text, ':'), &parts[count++]))
            return false;
    }
    uint64_t handle = (uint64_t)parts[0];
    if (count > 1) {
        handle = handle << NT_HANDLE_SET_SHIFT | (uint64_t)parts[1] |
                 (uint64_t)parts[2] << NT_HANDLE_ELEMENT_SHIFT;
    }
    *place = nt_place_by_handle(env, space, handle);
    return true;
}

bool nt_read_links(nt_environment *env, nt_span path, uint32_t *place) {
    for (unsigned links = 0; path.length && links < MAX_PATH; links++) {
        int64_t key;
        if (nt_span_take(&path, "."))
            *place = nt_place_member(env, *place, read_name(env, take_link(&path)));
        else if (nt_span_take(&path, "+") && nt_span_to_int(take_link(&path), &key))
            *place = nt_place_offset(env, *place, (uint64_t)key);
        else if (nt_span_take(&path, "[") && nt_span_to_int(take_link(&path), &key) &&
                 nt_span_take(&path, "]"))
            *place = nt_place_element(env, *place, (uint64_t)key);
        else
            return false;
    }
    return !path.length;
}

static bool read_path(nt_environment *env, nt_mem_space space, nt_span path, uint32_t *place) {
    nt_span root = take_link(&path);
    return read_root(env, space, root, place) && nt_read_links(env, path, place);
}

const nt_word *nt_find_slot(nt_span name) {
    const nt_word *slot = nt_lookup(NT_NAMES_varying_slot, name);
    slot = slot ? slot : nt_lookup(NT_NAMES_vert_attrib, name);
    return slot ? slot : nt_lookup(NT_NAMES_frag_result, name);
}

static bool read_slot(nt_span text, uint64_t *word) {
    const nt_word *slot = nt_find_slot(nt_span_cut(&text, '.'));
    const char *component = text.length == 1 ? memchr(components, text.text[0], SLOT_WORDS) : NULL;
    if (!slot || !component)
        return false;
    *word = (uint64_t)slot->value * SLOT_WORDS + (uint64_t)(component - components);
    return true;
}

bool nt_take_setting(nt_span *text, const char *key, uint64_t *value) {
    nt_span rest = *text;
    int64_t number;
    if (!nt_span_is(nt_span_word(&rest), key) || !nt_span_to_int(nt_span_word(&rest), &number))
        return false;
    *value = (uint64_t)number;
    *text = rest;
    return true;
}

bool nt_read_address(nt_environment *env, nt_span *text, nt_address *at) {
    nt_span space_name = nt_span_word(text), path = nt_span_word(text);
    nt_mem_space space = 0;
    while (space < NT_NUM_SPACES && !nt_span_is(space_name, space_names[space]))
        space++;
    if (space == NT_NUM_SPACES)
        return false;
    *at = (nt_address){0};
    uint64_t number = 0;
    if (has_slots(space) && read_slot(path, &at->word)) {
        at->place = nt_place_by_handle(env, space, 0);
        if (nt_take_setting(text, "vertex", &number))
            at->word += number * VERTEX_WORDS;
    } else if (read_path(env, space, path, &at->place) && nt_take_setting(text, "byte", &number) &&
               number % 4 == 0) {
        at->word = number / 4;
    } else {
        return false;
    }
    if (!nt_take_setting(text, "invocation", &number))
        return true;
    at->owner = (uint32_t)number + 1;
    return number < UINT32_MAX;
}
