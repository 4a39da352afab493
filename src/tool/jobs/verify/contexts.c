#include "jobs/verify/contexts.h"

const char *const context_names[CONTEXT_COUNT] = {
    [CONTEXT_ALONE] = "alone",
    [CONTEXT_FEEDBACK] = "in a loop that feeds its result back",
    [CONTEXT_GUARD] = "under a condition",
    [CONTEXT_TWICE] = "twice, with a store between",
    [CONTEXT_UNUSED] = "with its result unused",
    [CONTEXT_ALIAS] = "with arguments that lie where its pointers point",
};

#define LOOP "_Pragma(\"unroll 1\") for (int tp_round = 0; tp_round < tp_rounds; tp_round++)"

typedef struct {
    const char *text;
    Type type;
} Field;

typedef LIST(Field) Fields;

static void add_fields(Arena *arena, Fields *fields, Type type, const char *name) {
    for (unsigned i = 0; i < type_field_count(type) && !type.is_pointer; i++)
        list_add(arena, fields, (Field){type_field_of(arena, type, name, i), {.scalar = type.scalar}});
}

static bool can_feed(Type from, Type to) {
    bool are_numbers = from.scalar->kind != SCALAR_BOOL && to.scalar->kind != SCALAR_BOOL &&
                       from.scalar->kind != SCALAR_BITS && to.scalar->kind != SCALAR_BITS;
    return from.scalar == to.scalar || (are_numbers && from.scalar->machine == to.scalar->machine);
}

/* Each argument takes an output of its own size, if there is one. The compiler then gives the two one
 * register, unless the asm has said that it writes the output early. */
static void add_feedback(Text *text, const Wrapper *wrapper) {
    Arena *arena = text->arena;
    Fields outputs = {0}, inputs = {0};
    add_fields(arena, &outputs, wrapper->result, "tp_result");
    for (size_t i = 0; i < wrapper->parameters.count; i++) {
        Type type = wrapper->parameters.items[i].type;
        if (type.is_pointer && !type.points_to_volatile && !type.points_to_const &&
            type.scalar->kind != SCALAR_BOOL)
            add_fields(arena, &outputs, type_pointee(type), format(arena, "(*tp_a%zu)", i));
        if ((int)i != wrapper->selector) add_fields(arena, &inputs, type, format(arena, "tp_a%zu", i));
    }
    size_t next = 0;
    FOR_EACH(input, inputs) {
        for (size_t tried = 0; tried < outputs.count; tried++) {
            const Field *output = &outputs.items[next++ % outputs.count];
            if (!can_feed(output->type, input->type)) continue;
            text_add(text, " %s = %s;", input->text, output->text);
            break;
        }
    }
}

/* A store that only the next one overwrites is dropped, unless the call between them may read it. */
static void add_stores(Text *text, const Wrapper *wrapper, unsigned turn) {
    text_add(text, " *tp_flags = %u;", turn);
    for (size_t i = 0; i < wrapper->parameters.count && turn < 2; i++)
        if (wrapper->parameters.items[i].type.is_pointer)
            text_add(text, " *(unsigned char *)tp_a%zu = %u;", i, turn);
}

static void add_call(Text *text, const Wrapper *wrapper, const char *call, const char *slot) {
    const char *type = type_c_name(text->arena, wrapper->result);
    if (type_is_void(wrapper->result))
        text_add(text, " %s;", call);
    else
        text_add(text, " %s tp_result = %s; *(%s *)(tp_out + %d * %s) = tp_result;", type, call, type,
                 SLOT_BYTES, slot);
}

/* The source may take a constant reference where the wrapper takes a value, and then sees its own stores.
 * Returns whether any argument now lies where the call can store. */
static bool alias_arguments(Arena *arena, const Wrapper *wrapper, Strings arguments) {
    bool has_alias = false;
    for (size_t i = 0; i < arguments.count; i++) {
        Type type = wrapper->parameters.items[i].type;
        if (type.is_pointer || (int)i == wrapper->selector) continue;
        for (size_t j = 0; j < arguments.count; j++) {
            Type pointer = wrapper->parameters.items[j].type;
            if (!pointer.is_pointer || pointer.points_to_const || pointer.scalar != type.scalar) continue;
            arguments.items[i] = format(arena, "(*(const %s *)tp_a%zu)", type_c_name(arena, type), j);
            has_alias = true;
            break;
        }
    }
    return has_alias;
}

const char *context_source(Arena *arena, const Catalog *catalog, const Case *item, Side side) {
    const Wrapper *wrapper = item->wrapper;
    Text text = {.arena = arena};
    Strings arguments = {0};
    text_add(&text,
             "extern \"C\" __global__ void %s(char *tp_in, char *tp_out, int *tp_flags, int tp_rounds) {",
             item->kernel);
    for (size_t i = 0; i < wrapper->parameters.count; i++) {
        const char *type = type_c_name(arena, wrapper->parameters.items[i].type);
        list_add(arena, &arguments, format(arena, "tp_a%zu", i));
        text_add(&text, " %s tp_a%zu = *(%s *)(tp_in + %zu);", type, i, type, i * SLOT_BYTES);
    }
    bool has_alias = item->context == CONTEXT_ALIAS && alias_arguments(arena, wrapper, arguments);
    const char *call = case_call_with(arena, catalog, item, side, arguments);
    if (has_alias) add_call(&text, wrapper, call, "0");
    if (item->context == CONTEXT_UNUSED) text_add(&text, " (void)%s;", call);
    for (unsigned turn = 0; item->context == CONTEXT_TWICE && turn <= 2; turn++) {
        add_stores(&text, wrapper, turn);
        text_add(&text, " {");
        if (turn < 2) add_call(&text, wrapper, call, turn ? "1" : "0");
        text_add(&text, " }");
    }
    if (item->context == CONTEXT_GUARD || item->context == CONTEXT_FEEDBACK) {
        text_add(&text, " " LOOP "%s {", item->context == CONTEXT_GUARD ? " if (tp_flags[tp_round])" : "");
        add_call(&text, wrapper, call, "tp_round");
        if (item->context == CONTEXT_FEEDBACK) add_feedback(&text, wrapper);
        text_add(&text, " }");
    }
    text_add(&text, " }");
    return text.bytes;
}
