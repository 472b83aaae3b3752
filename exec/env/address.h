/* Addresses as scripts and messages spell them:
 *
 *     ssbo 0:1 byte 16
 *     ubo 0:2.lights[3].colour byte 4
 *     input VARYING_SLOT_VAR0.y invocation 3
 */
#pragma once

#include "exec/env/environment.h"

const char *nt_space_name(unsigned space);
/* The stage tells which names the slots have. */
void nt_spell_address(const nt_environment *env, unsigned stage, nt_address at, nt_buf *out);
/* Removes an address from the start of `text`. False if there is none. */
bool nt_read_address(nt_environment *env, nt_span *text, nt_address *at);
/* Follows `.member[3]` and the like from `place` on. */
bool nt_read_links(nt_environment *env, nt_span path, uint32_t *place);
/* An attribute, a varying or a fragment result; NULL if there is none of that name. */
const nt_word *nt_find_slot(nt_span name);
/* Removes `KEY NUMBER` from the start of `text`, if it is there. */
bool nt_take_setting(nt_span *text, const char *key, uint64_t *value);
