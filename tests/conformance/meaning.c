#include "meaning.h"

#include <string.h>

/* Where one word starts another, the longer stands first. */
static const struct {
    const char *word;
    Operation operation;
    int axis;
} operations[] = {
    {"fetch", OPERATION_FETCH, 0},   {"gather", OPERATION_GATHER, 0},
    {"Gather", OPERATION_GATHER, 0}, {"Width", OPERATION_SIZE, 0},
    {"Height", OPERATION_SIZE, 1},   {"Depth", OPERATION_SIZE, 2},
    {"read", OPERATION_READ, 0},     {"writeFormatted", OPERATION_WRITE_FORMATTED, 0},
    {"write", OPERATION_WRITE, 0},   {"Add", OPERATION_ADD, 0},
    {"Min", OPERATION_MIN, 0},       {"Max", OPERATION_MAX, 0},
    {"And", OPERATION_AND, 0},       {"Or", OPERATION_OR, 0},
};

static const struct {
    const char *word;
    unsigned flag;
} modifiers[] = {
    {"Lod", WITH_LEVEL}, {"Grad", WITH_GRADIENTS}, {"Offset", WITH_OFFSET}, {"Half", WITH_HALVES}};

static bool skip(const char **at, const char *word) {
    if (!starts_with(*at, word)) return false;
    *at += strlen(word);
    return true;
}

bool meaning_stores(const Meaning *meaning) {
    return meaning->operation >= OPERATION_WRITE;
}

bool meaning_is_raw(const Meaning *meaning) {
    return meaning->operation >= OPERATION_READ && meaning->operation != OPERATION_WRITE_FORMATTED;
}

static Format value_format(const Meaning *meaning) {
    if (meaning->modifiers & WITH_HALVES) return (Format){CHANNEL_FLOAT, 16, 4};
    int bits = (int)machines[type_field_machine(meaning->element)].bits;
    int lanes = (int)type_field_count(meaning->element);
    if (meaning_is_raw(meaning))
        return bits > 32 ? (Format){CHANNEL_UNSIGNED, 32, 2 * lanes}
                         : (Format){CHANNEL_UNSIGNED, bits, lanes};
    ScalarKind kind = meaning->element.scalar->kind;
    if (kind == SCALAR_FLOAT) return (Format){CHANNEL_FLOAT, bits, lanes};
    return (Format){kind == SCALAR_SIGNED ? CHANNEL_SIGNED : CHANNEL_UNSIGNED, bits, lanes};
}

const char *meaning_read(Arena *arena, const Function *function, const char *element, Meaning *meaning) {
    const char *at = function->name;
    *meaning = (Meaning){.on_surface = skip(&at, "surf"), .is_sparse = function->is_sparse};
    if (!meaning->on_surface && !skip(&at, "tex")) return "its name starts with neither tex nor surf";
    for (size_t i = SHAPE_COUNT; i-- > 0 && !meaning->shape;)
        if (skip(&at, shapes[i].name)) meaning->shape = &shapes[i];
    for (size_t i = 0; i < COUNT(operations) && meaning->operation == OPERATION_SAMPLE; i++) {
        if (!skip(&at, operations[i].word)) continue;
        meaning->operation = operations[i].operation;
        meaning->axis = operations[i].axis;
    }
    for (size_t i = 0; i < COUNT(modifiers); i++)
        if (skip(&at, modifiers[i].word)) meaning->modifiers |= modifiers[i].flag;
    if (*at) return format(arena, "no formula covers the \"%s\" in its name", at);

    bool is_size = meaning->operation == OPERATION_SIZE;
    if (is_size == (meaning->shape != NULL) ||
        (!is_size && meaning->on_surface != (meaning->operation >= OPERATION_READ)))
        return "its name does not say what it does, and to which shape";
    if (!type_parse(is_size && !*element ? "int" : element, &meaning->element))
        return "its name ends in no element type";
    meaning->value = value_format(meaning);
    if (meaning->value.bits > 32 || meaning->value.channels == 3 || meaning->value.channels > 4)
        return format(arena, "no texture has texels of the type %s", element);
    return NULL;
}

static Storage storage_for(const Meaning *meaning) {
    if (meaning->on_surface) return STORAGE_SURFACE;
    if (meaning->modifiers & (WITH_LEVEL | WITH_GRADIENTS)) return STORAGE_MIPMAPPED;
    if (meaning->operation == OPERATION_FETCH && meaning->shape == &shapes[SHAPE_1D]) return STORAGE_BUFFER;
    if (meaning->operation == OPERATION_GATHER && meaning->shape == &shapes[SHAPE_2D]) return STORAGE_GATHER;
    return STORAGE_ARRAY;
}

static void add_setups(Arena *arena, const Meaning *meaning, const Shape *shape, Format texels,
                       Setups *setups) {
    Setup setup = {.image = image_describe(shape, texels, storage_for(meaning), meaning->is_sparse)};
    list_add(arena, setups, setup);
    if (meaning->operation != OPERATION_SAMPLE || texels.kind != CHANNEL_FLOAT) return;
    /* The level that gradients select is only roughly specified, and a blend of a mapped level with an
     * unmapped one not at all. */
    setup.is_linear = true;
    setup.blends_levels = meaning->modifiers & WITH_LEVEL && !meaning->is_sparse;
    list_add(arena, setups, setup);
}

/* The axis after a shape's own counts its layers, and on a surface its faces. */
static Setups size_setups(Arena *arena, const Meaning *meaning) {
    Setups setups = {0};
    for (const Shape *shape = shapes; shape < shapes + SHAPE_COUNT; shape++)
        if (meaning->axis < shape->axes + (shape->is_layered || (shape->is_cube && meaning->on_surface)))
            add_setups(arena, meaning, shape, meaning->value, &setups);
    if (meaning->axis == 0 && storage_for(meaning) == STORAGE_ARRAY)
        list_add(arena, &setups,
                 (Setup){.image = image_describe(&shapes[SHAPE_1D], meaning->value, STORAGE_BUFFER, false)});
    return setups;
}

Setups meaning_setups(Arena *arena, const Meaning *meaning) {
    if (meaning->operation == OPERATION_SIZE) return size_setups(arena, meaning);
    Setups setups = {0};
    Format texels = meaning->value;
    if (meaning->operation == OPERATION_GATHER) texels.channels = 4;
    add_setups(arena, meaning, meaning->shape, texels, &setups);
    if (meaning_is_raw(meaning)) return setups;
    /* A 1D array is indexed as the first row of a 2D one. */
    if (meaning->operation == OPERATION_FETCH && meaning->shape == &shapes[SHAPE_2D])
        add_setups(arena, meaning, &shapes[SHAPE_1D], texels, &setups);

    /* The formats that the hardware converts from, or to. */
    if (meaning->modifiers & WITH_HALVES) {
        add_setups(arena, meaning, meaning->shape, (Format){CHANNEL_FLOAT, 32, 4}, &setups);
    } else if (texels.bits == 32) {
        texels.bits = texels.kind == CHANNEL_FLOAT ? 16 : 8;
        add_setups(arena, meaning, meaning->shape, texels, &setups);
    }
    if (meaning->operation == OPERATION_WRITE_FORMATTED && texels.kind == CHANNEL_FLOAT)
        add_setups(arena, meaning, meaning->shape, (Format){CHANNEL_NORMALIZED, 8, texels.channels}, &setups);
    return setups;
}
