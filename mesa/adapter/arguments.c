/* The values of a pass's arguments and of the compiler's options. The client has checked their
 * spelling against the catalog. */
#include "adapter.h"

#define bad_usage(...) nt_give_up("usage", __VA_ARGS__)

void nt_check_length(const nt_value *value, const char *place, size_t room) {
    if (value->count > room)
        bad_usage("%s has room for %zu values, not %u", place, room, value->count);
}

static char *take_part(char **text, const char *separator) {
    char *part = strsep(text, separator);
    if (part) {
        part += strspn(part, " ");
        part[strcspn(part, " ")] = '\0';
    }
    return part;
}

static nt_item read_item(const nt_argument *argument, char *text) {
    if (argument->kind == NT_REAL)
        return (nt_item){.real = strtod(text, NULL)};
    nt_item item = {0};
    for (const char *word; (word = take_part(&text, "|"));) {
        const nt_enumerator *named = nt_find_enumerator(argument->enumerators, word);
        item.number |= named ? named->value
                       : nt_is(word, "true")
                           ? 1
                           : (int64_t)strtoull(word, NULL, strchr(word, 'x') ? 16 : 10);
    }
    return item;
}

static void choose(const nt_argument *argument, const char *name, nt_value *value) {
    for (const nt_choice *choice = argument->choices; choice->name; choice++) {
        if (!nt_is(choice->name, name))
            continue;
        *value = (nt_value){.count = 1, .items = rzalloc(NULL, nt_item), .text = name};
        value->callback = choice->callback;
        value->items->callback = choice->callback->function;
    }
}

static void read_value(const nt_argument *argument, char *text, nt_value *value) {
    *value = (nt_value){.text = ralloc_strdup(NULL, text)};
    if (argument->kind == NT_CALLBACK) {
        choose(argument, text, value);
    } else if (argument->kind != NT_MODEL) {
        value->items = rzalloc_array(NULL, nt_item, strlen(text) + 1);
        for (char *part; (part = strsep(&text, ","));)
            value->items[value->count++] = read_item(argument, part);
    }
}

nt_value *nt_read_arguments(const nt_argument *arguments) {
    unsigned count = 0;
    while (arguments[count].name)
        count++;
    nt_value *values = rzalloc_array(NULL, nt_value, count + 1);
    for (const char *name; *(name = nt_word());) {
        unsigned i = 0;
        while (i < count && !nt_is(arguments[i].name, name))
            i++;
        if (i == count)
            bad_usage("Mesa was rebuilt meanwhile, and has no '%s' any more", name);
        read_value(&arguments[i], nt_word(), &values[i]);
    }
    /* The model, if there is one, is the last argument. */
    const char *model =
        count && arguments[count - 1].kind == NT_MODEL ? values[count - 1].text : NULL;
    for (unsigned i = 0; i < count; i++) {
        if (arguments[i].kind != NT_CALLBACK || values[i].text)
            continue;
        choose(&arguments[i], arguments[i].default_choice, &values[i]);
        if (model)
            choose(&arguments[i], model, &values[i]);
    }
    return values;
}

nt_call nt_read_call(void) {
    const char *name = nt_word();
    for (const nt_pass_row *pass = nt_passes; pass->name; pass++) {
        if (nt_is(pass->name, name))
            return (nt_call){pass, nt_read_arguments(pass->arguments)};
    }
    bad_usage("Mesa was rebuilt meanwhile, and has no '%s' any more", name);
}
