#include "jobs/lookup/advice.h"

#include "ptx/instruction.h"

#include <ctype.h>
#include <string.h>

/* docs/ptx-wrappers.md has the same reasons, which were found on a GPU. */
const char *why_not_wrapped(const char *opcode) {
    bool is_size = ptx_has_modifier(opcode, "width") || ptx_has_modifier(opcode, "height") ||
                   ptx_has_modifier(opcode, "depth");
    if (strstr(opcode, "2dms")) return "CUDA cannot allocate a multisample texture";
    if (starts_with(opcode, "tld4.") && strstr(opcode, ".f16")) return "ptxas refuses it";
    if (starts_with(opcode, "txq.") && !is_size)
        return "a query of anything but a size returns 0 for a texture object";
    if (starts_with(opcode, "suq.") && !is_size)
        return "with a query of anything but a size in the module, CUDA calls fail with "
               "cudaErrorNotSupported";
    if (starts_with(opcode, "sured.p.")) return "it does what sured.b does, with x in texels";
    return starts_with(opcode, "sured.b.")
               ? "ptxas does not assemble any form of sured but those that have one"
               : NULL;
}

/* Levenshtein's. `row` has room for one more than the length of `b`. */
static size_t distance(const char *a, const char *b, size_t *row) {
    size_t size = strlen(b);
    for (size_t j = 0; j <= size; j++) row[j] = j;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= size; j++) {
            size_t best = diagonal + (tolower((unsigned char)*a) != tolower((unsigned char)b[j - 1]));
            diagonal = row[j];
            if (row[j] + 1 < best) best = row[j] + 1;
            row[j] = row[j - 1] + 1 < best ? row[j - 1] + 1 : best;
        }
    }
    return row[size];
}

Strings nearest_names(Arena *arena, const char *name, Strings names) {
    enum { LONGEST = 200, MOST_NAMES = 4 };
    Strings nearest = {0};
    if (strlen(name) > LONGEST) return nearest;
    size_t *row = arena_new(arena, size_t, LONGEST + 1), fewest = strlen(name) / 3 + 1;
    FOR_EACH(candidate, names) {
        size_t edits = distance(*candidate, name, row);
        if (edits < fewest) nearest = (Strings){0}, fewest = edits;
        if (edits == fewest && nearest.count < MOST_NAMES && !strings_contain(nearest, *candidate))
            list_add(arena, &nearest, *candidate);
    }
    return nearest;
}

const char *nearest_name(Arena *arena, const char *name, Strings names) {
    Strings nearest = nearest_names(arena, name, names);
    return nearest.count ? nearest.items[0] : NULL;
}

/* For a scalar that has no overload: what carries it, with how many lanes for each of its own, and how. */
static const struct {
    const char *scalar, *carrier;
    unsigned lanes;
    bool on_surface;
    const char *how;
} carriers[] = {
    {"half", "float", 1, false, "the hardware converts the texels of a 16-bit float texture to float"},
    {"half", "ushort", 1, true, "it has the same bits, and __ushort_as_half and __half_as_ushort convert"},
    {"nv_bfloat16", "ushort", 1, true, "it has the same bits, which __ushort_as_bfloat16 converts"},
    {"double", "int", 2, true,
     "a double is two 32-bit channels, which __hiloint2double(v.y, v.x) joins, and cannot be filtered"},
    {"longlong", "int", 2, true, "a 64-bit integer is two 32-bit channels, the low half first"},
    {"ulonglong", "uint", 2, true, "a 64-bit integer is two 32-bit channels, the low half first"},
    {"long", "int", 2, true, "a 64-bit integer is two 32-bit channels, the low half first"},
    {"ulong", "uint", 2, true, "a 64-bit integer is two 32-bit channels, the low half first"},
    {"bool", "uchar", 1, true, "a bool is one byte"},
};

static const char *vector_name(Arena *arena, const char *scalar, unsigned lanes) {
    return lanes > 1 ? format(arena, "%s%u", scalar, lanes) : scalar;
}

static const char *point_to_halves(Arena *arena, const Catalog *catalog, const char *function) {
    const char *name = format(arena, "%sHalf", function);
    FOR_EACH(wrapper, catalog->wrappers) {
        if (equal(wrapper->function, name))
            return format(arena, " To get the halves themselves, inspect %s.", name);
    }
    return "";
}

const char *advise_on_type(Arena *arena, const Catalog *catalog, const char *function, const char *type) {
    Strings types = {0};
    bool on_surface = false;
    FOR_EACH(wrapper, catalog->wrappers) {
        if (!equal(wrapper->function, function) || !wrapper->element.scalar) continue;
        const char *name = type_name(arena, wrapper->element);
        if (!strings_contain(types, name)) list_add(arena, &types, name);
        FOR_EACH(parameter, wrapper->parameters) on_surface |= equal(parameter->type.scalar->name, "surface");
    }
    if (!types.count) return format(arena, "%s takes no type: leave it out.", function);

    char *scalar = format(arena, "%s", type + strspn(type, "_")),
         *last = scalar + strlen(scalar) - (*scalar != 0);
    unsigned lanes = *last >= '1' && *last <= '4' ? (unsigned)(*last - '0') : 1;
    if (*last >= '1' && *last <= '4') *last = '\0';
    if (lanes == 3 && strings_contain(types, vector_name(arena, scalar, 4)))
        return format(arena, "Use %s<%s4> and pad the texels to four channels: a texel has 1, 2 or 4.",
                      function, scalar);
    for (size_t i = 0; i < COUNT(carriers); i++) {
        const char *carrier =
            vector_name(arena, carriers[i].carrier, (lanes + (lanes == 3)) * carriers[i].lanes);
        if (equal(carriers[i].scalar, scalar) && (carriers[i].on_surface || !on_surface) &&
            strings_contain(types, carrier))
            return format(arena, "Use %s<%s>: %s.%s", function, carrier, carriers[i].how,
                          equal(scalar, "half") ? point_to_halves(arena, catalog, function) : "");
    }
    const char *nearest = nearest_name(arena, type, types);
    return format(arena, "%sIts types are: %s.",
                  nearest ? format(arena, "The nearest is %s<%s>. ", function, nearest) : "",
                  join(arena, types, " "));
}
