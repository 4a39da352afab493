#include "jobs/audit/emulator/opcode.h"

#include <stdlib.h>
#include <string.h>

#define AS_STRING(name) #name,
static const char *const operation_names[] = {KNOWN_OPERATIONS(AS_STRING)};
static const char *const modifier_names[] = {KNOWN_MODIFIERS(AS_STRING)};
static const char *const rounding_names[] = {"rn", "rz", "rm", "rp", "rni", "rzi", "rmi", "rpi"};
/* Each stands at the index that is its set of outcomes. */
static const char *const comparison_names[] = {"",    "lt",  "eq",  "le",  "gt",  "ne",  "ge", "num",
                                               "nan", "ltu", "equ", "leu", "gtu", "neu", "geu"};
/* These make no difference to one thread whose memory is a single space. */
static const char *const neutral_names[] = {"param", "global", "local", "shared",  "const", "to",   "uni",
                                            "idx",   "v2",     "v4",    "v8",      "r",     "wrap", "gl",
                                            "gpu",   "noftz",  "weak",  "relaxed", "func"};

/* `count` if it is not there. */
static unsigned index_of(const char *word, const char *const *names, size_t count) {
    unsigned index = 0;
    while (index < count && !equal(names[index], word)) index++;
    return index;
}

#define INDEX_OF(word, names) index_of(word, names, COUNT(names))

bool decode_type(const char *word, LaneType *type) {
    static const char *const prefixes[] = {"b", "u", "s", "f", "bf"}; /* in the order of TypeClass */
    if (equal(word, "pred")) {
        *type = (LaneType){CLASS_BITS, 1, 1};
        return true;
    }
    for (TypeClass class = 0; class < COUNT(prefixes); class++) {
        if (!starts_with(word, prefixes[class])) continue;
        char *end;
        unsigned long bits = strtoul(word + strlen(prefixes[class]), &end, 10);
        bool is_pair = bits == 16 && equal(end, "x2");
        if ((bits != 8 && bits != 16 && bits != 32 && bits != 64) || (*end && !is_pair)) continue;
        *type = (LaneType){class, (unsigned)bits, is_pair ? 2 : 1};
        return true;
    }
    return false;
}

/* A video instruction has its number of lanes in its name, as vadd4 does. */
static void decode_operation(Arena *arena, const char *word, Decoded *step) {
    if (*word == 'v') {
        step->video_lanes = ends_with(word, "2") ? 2 : ends_with(word, "4") ? 4 : 0;
        word = step->video_lanes ? copy_bytes(arena, word, strlen(word) - 1) : "";
    }
    step->op = INDEX_OF(word, operation_names);
}

static bool decode_modifier(const char *word, Decoded *step) {
    bool compares = step->op == OP_setp || step->op == OP_set || step->op == OP_vset;
    unsigned comparison = INDEX_OF(word, comparison_names), rounding = INDEX_OF(word, rounding_names),
             modifier = INDEX_OF(word, modifier_names);
    if (compares && comparison < COUNT(comparison_names)) {
        step->comparison = comparison;
    } else if (rounding < COUNT(rounding_names)) {
        step->rounding = rounding % 4;
        step->has_rounding = true;
        step->rounds_to_integer = rounding >= 4;
    } else if (modifier < MODIFIER_COUNT) {
        step->modifiers |= 1u << modifier;
        return !compares || (modifier != MODIFIER_lo && modifier != MODIFIER_hi);
    } else {
        return INDEX_OF(word, neutral_names) < COUNT(neutral_names);
    }
    return true;
}

/* A sum, and a bit operation, is the same whether it is called signed or unsigned, and a matrix product
 * rounds to nearest whether it says so or not. */
static const char *without_spelling(Arena *arena, const Decoded *step) {
    const char *name = replace_all(arena, step->opcode, ".aligned", "");
    if (strstr(name, "mma.")) name = replace_all(arena, name, ".rn", "");
    if (starts_with(name, "barrier.") && strstr(step->opcode, ".aligned") && !strstr(name, ".cluster"))
        name = replace_all(arena, name, "barrier.", "bar.");
    if (HAS(step, add) || HAS(step, and) || HAS(step, or) || HAS(step, xor))
        name = replace_all(arena, replace_all(arena, name, ".s32", ".b32"), ".u32", ".b32");
    return name;
}

Decoded decode_opcode(Arena *arena, const char *opcode) {
    Decoded step = {.opcode = opcode};
    Strings words = split(arena, opcode, ".");
    decode_operation(arena, words.count ? words.items[0] : "", &step);
    bool is_access = step.op == OP_ld || step.op == OP_st, is_known = step.op != OP_UNKNOWN;
    size_t types = 0;
    for (size_t i = 1; i < words.count; i++) {
        const char *word = words.items[i];
        if (types < COUNT(step.types) && decode_type(word, &step.types[types])) {
            types++;
        } else if (is_access &&
                   (equal(word, "relaxed") || INDEX_OF(word, neutral_names) == COUNT(neutral_names))) {
            step.name = format(arena, "%s.%s", step.name ? step.name : words.items[0], word);
        } else {
            is_known &= decode_modifier(word, &step);
        }
    }
    bool needs_type = step.op < OP_bra || step.op > OP_fence;
    if (!is_known || (needs_type && !types) || (step.op == OP_cvt && types < 2)) step.op = OP_UNKNOWN;
    if (!is_access || step.op == OP_UNKNOWN) step.name = without_spelling(arena, &step);
    return step;
}
