/* Bindings become handles, or handles other handles. AFTER gets BEFORE's names for its buffers,
 * images, textures and samplers back. */
#include "check/bridge/pair.h"

enum { MAX_PARTS = 4 };

/* How one instruction names a resource. */
typedef struct naming {
    nt_use *parts[MAX_PARTS];
    unsigned count;
    uint32_t index; /* of a texture or a sampler */
    uint64_t form;  /* all but the values */
} naming;

static naming naming_of(nt_instr *user, nt_handle_kind kind) {
    naming name = {0};
    if (kind == NT_HANDLE_OF_BUFFER || kind == NT_HANDLE_OF_IMAGE) {
        name.parts[name.count++] =
            kind == NT_HANDLE_OF_IMAGE ? user->srcs : nt_buffer_operand(user);
        name.form = kind == NT_HANDLE_OF_IMAGE ? user->op : 0;
    } else {
        const nt_tex *tex = nt_as_tex(user);
        name.index = kind == NT_HANDLE_OF_TEXTURE ? tex->texture_index : tex->sampler_index;
        nt_foreach_operand(use, user) {
            if (nt_tex_src_names(use->tex_src, kind) && name.count < MAX_PARTS) {
                name.parts[name.count++] = use;
                name.form += nt_mix(use->tex_src + 1);
            }
        }
    }
    for (unsigned i = 0; i < name.count; i++)
        name.form += 256U * name.parts[i]->def->num_components + name.parts[i]->def->bit_size;
    return name;
}

static uint64_t fingerprint(const nt_pair *pair, const nt_handle_pair *handles, unsigned side) {
    naming name = naming_of(handles->users[side], handles->kind);
    uint64_t hash = nt_hash_combine(name.index, handles->kind + 1);
    for (unsigned i = 0; i < name.count; i++)
        hash += nt_value_fingerprint(pair, side, name.parts[i]->def);
    return hash;
}

/* nir_lower_explicit_io takes the buffer from the front of the pointer that was cast. */
static bool is_front_of_pointer(const nt_pair *pair, const nt_handle_pair *handles) {
    if (handles->kind != NT_HANDLE_OF_BUFFER)
        return false;
    nt_instr *pointer = nt_buffer_operand(handles->users[NT_BEFORE])->def;
    nt_instr *buffer = nt_buffer_operand(handles->users[NT_AFTER])->def;
    bool is_front = buffer->num_components < pointer->num_components;
    for (unsigned c = 0; c < buffer->num_components && is_front; c++)
        is_front = nt_fingerprint_of(pair, NT_BEFORE, (nt_channel){pointer, c}).exact ==
                   nt_fingerprint_of(pair, NT_AFTER, (nt_channel){buffer, c}).exact;
    return is_front;
}

static bool is_renamed(const nt_pair *pair, const nt_handle_pair *handles) {
    if (is_front_of_pointer(pair, handles))
        return false;
    return fingerprint(pair, handles, NT_BEFORE) != fingerprint(pair, handles, NT_AFTER);
}

/* A fetch needs no sampler, and may have one or not. */
static bool matters(const nt_handle_pair *handles) {
    return handles->kind != NT_HANDLE_OF_SAMPLER ||
           nt_info(handles->users[NT_BEFORE])->flags & NT_NEEDS_SAMPLER;
}

static bool has_new_form(const nt_pair *pair, const nt_handle_pair *handles) {
    naming before = naming_of(handles->users[NT_BEFORE], handles->kind);
    naming after = naming_of(handles->users[NT_AFTER], handles->kind);
    /* If no such access is gone, the two were wrongly paired. */
    if (before.form != after.form)
        return handles->kind != NT_HANDLE_OF_IMAGE ||
               nt_became_rarer(pair, handles->users[NT_BEFORE]->op) ||
               handles->users[NT_BEFORE]->op == handles->users[NT_AFTER]->op;
    if (handles->kind != NT_HANDLE_OF_BUFFER)
        return false;
    const nt_side *sides = pair->sides;
    return (sides[NT_BEFORE].counts[NT_INTR_vulkan_resource_index] &&
            !sides[NT_AFTER].counts[NT_INTR_vulkan_resource_index]) ||
           nt_is_driver_value(pair, nt_origin((nt_channel){after.parts[0]->def, 0}), true);
}

static bool constant_name(const nt_handle_pair *handles, unsigned side, uint64_t *number) {
    naming name = naming_of(handles->users[side], handles->kind);
    *number = name.index;
    return !name.count || (name.count == 1 && !name.index &&
                           nt_channel_is_const((nt_channel){name.parts[0]->def, 0}, number));
}

/* Iris lays its binding table out in a step that prints nothing, so any pass may seem to move all
 * resources of a kind up. They keep their order. */
static bool moved_up_together(const nt_pair *pair, nt_handle_kind kind) {
    bool any = false;
    nt_foreach_item(handles, &pair->handles) {
        uint64_t before, after;
        if (handles->kind != kind || !constant_name(handles, NT_BEFORE, &before) ||
            !constant_name(handles, NT_AFTER, &after))
            continue;
        if (after <= before)
            return false;
        any = true;
    }
    return any;
}

bool nt_handles_were_renamed(nt_pair *pair) {
    bool any = false;
    nt_foreach_item(handles, &pair->handles) {
        if (!matters(handles) || !is_renamed(pair, handles))
            continue;
        if (has_new_form(pair, handles))
            return true;
        any = true;
    }
    if (!any || !pair->options->pass || !pair->options->from_driver)
        return false;
    return nt_is_drivers_pass(pair) || moved_up_together(pair, NT_HANDLE_OF_BUFFER) ||
           moved_up_together(pair, NT_HANDLE_OF_IMAGE) ||
           moved_up_together(pair, NT_HANDLE_OF_TEXTURE);
}

static void rename_texture(nt_pair *pair, const nt_handle_pair *handles, const naming *name,
                           nt_instr *const *values) {
    uint64_t dropped = 0;
    for (unsigned src = 0; src < NT_NUM_TEX_SRCS; src++)
        dropped |= (uint64_t)nt_tex_src_names(src, handles->kind) << src;
    nt_instr *after = handles->users[NT_AFTER];
    nt_instr *copy = nt_copy_tex(nt_latest(pair, after), dropped, name->count);
    for (unsigned i = 0, at = copy->num_srcs - name->count; i < name->count; i++, at++) {
        copy->srcs[at].tex_src = name->parts[i]->tex_src;
        nt_set_src(copy, at, values[i]);
    }
    nt_tex *tex = nt_as_tex(copy);
    *(handles->kind == NT_HANDLE_OF_TEXTURE ? &tex->texture_index : &tex->sampler_index) =
        name->index;
    nt_replace_later(pair, after, copy);
}

static void rename_image(nt_pair *pair, const nt_handle_pair *handles, nt_instr *value) {
    nt_instr *before = handles->users[NT_BEFORE], *after = handles->users[NT_AFTER];
    if (before->num_srcs != after->num_srcs)
        return;
    nt_builder b = nt_builder_before(after);
    nt_instr *copy = nt_import_instr(&b, before);
    copy->num_components = after->num_components;
    copy->bit_size = after->bit_size;
    for (unsigned i = 0; i < copy->num_srcs; i++)
        nt_set_src(copy, i, i ? nt_src(after, i) : value);
    /* The other indices tell of the image. */
    nt_keep_index(copy, after, NT_IDX_atomic_op);
    nt_keep_index(copy, after, NT_IDX_src_type);
    nt_keep_index(copy, after, NT_IDX_dest_type);
    nt_replace_later(pair, after, copy);
}

/* Two variables may stand for one binding, and then they rightly get one handle. */
static bool may_be_aliases(const naming *a, const naming *b) {
    const nt_var *vars[2] = {NULL, NULL};
    for (unsigned i = 0; i < 2; i++) {
        const naming *name = i ? b : a;
        if (name->count && nt_is_deref(name->parts[0]->def))
            vars[i] = nt_deref_var(name->parts[0]->def);
    }
    return vars[0] && vars[1] && vars[0] != vars[1] && vars[0]->binding == vars[1]->binding;
}

/* The state of an immutable sampler is built into the shader, so equal ones share a handle. */
static bool is_immutable_sampler(const nt_handle_pair *handles) {
    naming name = naming_of(handles->users[NT_AFTER], handles->kind);
    nt_instr *state =
        handles->kind == NT_HANDLE_OF_SAMPLER && name.count ? name.parts[0]->def : NULL;
    return state && state->num_components > 1 &&
           nt_is_const(nt_origin((nt_channel){state, state->num_components - 1U}).def);
}

/* The name that AFTER's resource gets: that of the first one which was given the same handle. */
static naming name_to_restore(nt_pair *pair, nt_handle_pair *handles) {
    naming own = naming_of(handles->users[NT_BEFORE], handles->kind);
    if (is_immutable_sampler(handles))
        return own;
    /* UBOs and SSBOs may be numbered apart. */
    const nt_access_info *access = nt_access_of(handles->users[NT_AFTER]);
    const nt_use *buffer = nt_buffer_operand(handles->users[NT_AFTER]);
    bool is_ubo = access ? access->memory == NT_MEMORY_UBO
                         : buffer && nt_is_deref(buffer->user) &&
                               nt_as_deref(buffer->user)->modes == NT_MODE_ubo;
    const nt_handle_pair *first =
        nt_first_to_become(pair, fingerprint(pair, handles, NT_AFTER) + is_ubo, handles);
    naming other = naming_of(first->users[NT_BEFORE], first->kind);
    bool is_merged = fingerprint(pair, first, NT_BEFORE) != fingerprint(pair, handles, NT_BEFORE);
    bool fits = own.count == other.count &&
                (!own.count || nt_is_deref(own.parts[0]->def) == nt_is_deref(other.parts[0]->def));
    return is_merged && fits && matters(handles) && matters(first) && !may_be_aliases(&own, &other)
               ? other
               : own;
}

typedef struct new_operand {
    nt_use *use;
    nt_instr *value;
} new_operand;

/* A buffer's operand is only returned, since the fingerprints of others still look at the old. */
static new_operand restore_handle(nt_pair *pair, nt_handle_pair *handles) {
    naming before = name_to_restore(pair, handles);
    naming after = naming_of(handles->users[NT_AFTER], handles->kind);
    nt_recipe recipe = {0};
    nt_instr *values[MAX_PARTS] = {0};
    for (unsigned i = 0; i < after.count; i++)
        nt_recipe_add_value(pair, &recipe, after.parts[i]->def);
    for (unsigned i = 0; i < before.count; i++) {
        if (!nt_plan_value(pair, &recipe, before.parts[i]->def)) {
            pair->doubt = "a resource is named in a new way, which could not be followed";
            return (new_operand){0};
        }
    }
    if (recipe.known.count && is_immutable_sampler(handles))
        pair->doubt = "an array of samplers is now one, which is right if they are all alike";
    bool is_buffer = handles->kind == NT_HANDLE_OF_BUFFER;
    nt_builder b = nt_builder_before(is_buffer ? after.parts[0]->user : handles->users[NT_AFTER]);
    for (unsigned i = 0; i < before.count; i++)
        values[i] = nt_restore_value(&recipe, &b, before.parts[i]->def);
    if (handles->kind == NT_HANDLE_OF_IMAGE)
        rename_image(pair, handles, values[0]);
    else if (!is_buffer)
        rename_texture(pair, handles, &before, values);
    return is_buffer ? (new_operand){after.parts[0], values[0]} : (new_operand){0};
}

void nt_restore_handles(nt_pair *pair) {
    NT_VEC(new_operand) operands = {0};
    nt_foreach_item(handles, &pair->handles)
        nt_push(&pair->arena, &operands, restore_handle(pair, handles));
    nt_foreach_item(each, &operands) {
        if (each->use)
            nt_set_use(each->use, each->value);
    }
}
