/* What a node becomes once the sizes of its rule are chosen, and the families of conversions. */
#include "rules/rules.h"
#include "utils/floats.h"

typedef struct conversion {
    char name[4];
    uint16_t ops[5]; /* to 1, 8, 16, 32 and 64 bits; 0 where there is none */
} conversion;

#define TO_FLOAT(name)                                                                             \
    {                                                                                              \
#name, {                                                                                   \
            0, 0, NT_ALU_##name##16, NT_ALU_##name##32, NT_ALU_##name##64                          \
        }                                                                                          \
    }
#define TO_INT(name)                                                                               \
    {                                                                                              \
#name, {                                                                                   \
            NT_ALU_##name##1, NT_ALU_##name##8, NT_ALU_##name##16, NT_ALU_##name##32,              \
                NT_ALU_##name##64                                                                  \
        }                                                                                          \
    }
#define TO_BOOL(name)                                                                              \
    {                                                                                              \
#name, {                                                                                   \
            NT_ALU_##name##1, 0, 0, NT_ALU_##name##32, 0                                           \
        }                                                                                          \
    }

static const conversion conversions[] = {
    TO_FLOAT(b2f), TO_FLOAT(i2f), TO_FLOAT(u2f), TO_FLOAT(f2f), TO_INT(b2i),  TO_INT(f2i),
    TO_INT(f2u),   TO_INT(i2i),   TO_INT(u2u),   TO_BOOL(b2b),  TO_BOOL(i2b), TO_BOOL(f2b),
};

static unsigned column(unsigned bit_size) {
    return bit_size == 1 ? 0 : (unsigned)__builtin_ctz(bit_size) - 2;
}

static const conversion *family_of(nt_op op) {
    unsigned size = nt_type_size(nt_op_infos[op].dest_type);
    for (unsigned i = 0; size && i < NT_COUNT(conversions); i++) {
        if (conversions[i].ops[column(size)] == op)
            return &conversions[i];
    }
    return NULL;
}

nt_op nt_find_conversion(nt_span name) {
    for (unsigned i = 0; i < NT_COUNT(conversions); i++) {
        if (nt_span_is(name, conversions[i].name))
            return conversions[i].ops[column(32)];
    }
    return 0;
}

nt_op nt_generic_op(nt_op op) {
    const conversion *family = family_of(op);
    return family ? family->ops[column(32)] : op;
}

unsigned nt_conversion_sizes(nt_op op) {
    const conversion *family = family_of(op);
    unsigned sizes = 0;
    for (unsigned i = 0; i < NT_COUNT(family->ops); i++)
        sizes |= family->ops[i] ? nt_type_size(nt_op_infos[family->ops[i]].dest_type) : 0;
    return sizes;
}

bool nt_next_sizes(const nt_rule *rule, nt_rule_sizes *sizes) {
    bool first = !sizes->of_class[0];
    for (unsigned i = rule->num_classes; i-- > 0;) {
        unsigned allowed = rule->class_sizes[i];
        unsigned larger = first ? 0 : allowed & -(2U * sizes->of_class[i]);
        sizes->of_class[i] = (uint8_t)(larger ? larger & -larger : allowed & -allowed);
        if (larger)
            return true;
    }
    return first && rule->num_classes;
}

nt_op nt_node_op(const nt_node *node, const nt_rule_sizes *sizes) {
    return node->generic ? family_of(node->op)->ops[column(nt_node_size(node, sizes))] : node->op;
}

unsigned nt_node_operand_size(const nt_node *node, const nt_rule_sizes *sizes) {
    const nt_op_info *info = &nt_op_infos[node->op];
    for (unsigned i = 0; i < node->num_srcs; i++) {
        if (!nt_type_size(info->src_types[i]))
            return nt_node_size(nt_node_src(node, i), sizes);
    }
    return 0;
}

uint64_t nt_literal_bits(const nt_node *node, unsigned bit_size) {
    if (node->kind != NT_NODE_FLOAT)
        return node->value & nt_bit_mask(bit_size);
    return nt_float_bits(nt_float_value(node->value, 64), bit_size);
}

uint64_t nt_node_literal(const nt_node *node, const nt_rule_sizes *sizes) {
    if (node->kind == NT_NODE_SIZE)
        return sizes->of_class[node->value];
    return nt_literal_bits(node, nt_node_size(node, sizes));
}
