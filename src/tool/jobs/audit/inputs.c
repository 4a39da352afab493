#include "jobs/audit/inputs.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { PLAIN_TRIALS = 24 };

typedef struct {
    uint64_t state;
    bool is_plain;
    uint64_t
        previous; /* equal arguments matter to comparisons and to atomicCAS, and chance seldom gives them */
} Dice;

static uint64_t roll(Dice *dice, uint64_t sides) {
    uint64_t bits = scramble(++dice->state);
    return sides ? bits % sides : bits;
}

static bool holds_floats(Layout layout) {
    return layout.kind == ELEMENT_FLOAT || layout.kind == ELEMENT_BFLOAT;
}

/* What a void pointer points to, and an element too wide for a register, go by 4 and 8 bytes. */
LaneType element_type(Layout layout) {
    unsigned bytes = !layout.element_bytes ? 4 : layout.element_bytes > 8 ? 8 : layout.element_bytes;
    TypeClass class = layout.kind == ELEMENT_BFLOAT   ? CLASS_BFLOAT
                      : layout.kind == ELEMENT_FLOAT  ? CLASS_FLOAT
                      : layout.kind == ELEMENT_SIGNED ? CLASS_SIGNED
                                                      : CLASS_UNSIGNED;
    return (LaneType){class, bytes * 8, 1};
}

size_t element_count(Layout layout) {
    size_t count = (layout.bytes > VALUE_BYTES ? VALUE_BYTES : layout.bytes) * 8 / element_type(layout).bits;
    return count || !layout.is_address ? count : 1;
}

uint64_t element_at(const uint8_t *bytes, Layout layout, size_t index) {
    size_t size = element_type(layout).bits / 8;
    uint64_t value = 0;
    memcpy(&value, bytes + index * size, size);
    return value;
}

static uint64_t roll_float(Dice *dice, LaneType type) {
    static const double edges[] = {0, 1, 0.5, 2.5, INFINITY, NAN, 0x1p31, 0x1p32, 0x1p63, 65504, 0x1p-126};
    double sign = roll(dice, 3) ? 1 : -1;
    if (dice->is_plain) return float_encode(sign * (double)(1 + roll(dice, 40)) / 4, type, ROUND_NEAREST);
    switch (roll(dice, 8)) {
    case 0: return float_encode(sign * edges[roll(dice, COUNT(edges))], type, ROUND_NEAREST);
    case 1: return roll(dice, 0);
    case 2: return roll(dice, 100); /* subnormal */
    default:
        return float_encode(ldexp(sign * (double)roll(dice, 0), (int)roll(dice, 12) - 69), type,
                            ROUND_NEAREST);
    }
}

static uint64_t roll_integer(Dice *dice, LaneType type) {
    static const uint8_t edge_bytes[] = {0, 0, 1, 0x7f, 0x80, 0xff, 0xff};
    uint64_t sign = sign_bit(type), value = 0;
    if (dice->is_plain)
        return roll(dice, 3) ? roll(dice, 10) : type.class == CLASS_SIGNED ? -roll(dice, 10) : sign;
    switch (roll(dice, 6)) {
    case 0: return roll(dice, 70);
    case 1: return sign * roll(dice, 2) + roll(dice, 5) - 2;
    case 2:
        for (int i = 0; i < 8; i++) value = value << 8 | edge_bytes[roll(dice, COUNT(edge_bytes))];
        return value;
    default: return roll(dice, 0);
    }
}

/* What a function does with a value that its enum lacks need not be defined. */
static uint64_t roll_element(Dice *dice, Layout layout) {
    if (layout.kind == ELEMENT_BOOL || layout.kind == ELEMENT_ENUM)
        return roll(dice, layout.values ? layout.values : 1);
    if (roll(dice, 6))
        dice->previous = (holds_floats(layout) ? roll_float : roll_integer)(dice, element_type(layout));
    return dice->previous;
}

static void fill(Dice *dice, Layout layout, uint8_t *bytes, size_t count) {
    size_t size = element_type(layout).bits / 8;
    for (size_t i = 0; i < count; i++) {
        uint64_t value = roll_element(dice, layout);
        memcpy(bytes + i * size, &value, size);
    }
}

size_t slot_offset(const DeviceFunction *function, size_t parameter) {
    size_t slot = 0;
    for (size_t i = 0; i < parameter; i++) slot += function->parameters.items[i].type.layout.is_address;
    return slot % (SLOT_COUNT - 1) * SLOT_BYTES;
}

static void set_address(uint8_t *argument, size_t offset) {
    uint64_t address = MEMORY_ADDRESS + offset;
    memcpy(argument, &address, sizeof address);
}

void make_inputs(const DeviceFunction *function, ProbeKind kind, unsigned trial, Inputs *inputs) {
    enum { POINTED_BYTES = 64 }; /* as far as a function of an array is likely to read */
    Dice dice = {scramble(trial), .is_plain = trial < PLAIN_TRIALS};
    size_t count = function->parameters.count;
    *inputs = (Inputs){.argument_count = count + (kind == PROBE_SEQUENCE ? 2 : 0)};
    for (size_t i = 0; i < count && i < MOST_ARGUMENTS; i++) {
        Layout layout = function->parameters.items[i].type.layout;
        if (layout.is_address) {
            set_address(inputs->arguments[i], slot_offset(function, i));
            fill(&dice, layout, inputs->memory + slot_offset(function, i),
                 POINTED_BYTES * 8 / element_type(layout).bits);
            dice.previous = element_at(inputs->memory + slot_offset(function, i), layout, 0);
            continue;
        }
        fill(&dice, layout, inputs->arguments[i], element_count(layout));
        inputs->is_struct[i] = layout.is_struct;
        /* A narrow integer is passed extended to 32 bits. */
        uint64_t whole = extended(element_at(inputs->arguments[i], layout, 0), element_type(layout));
        if (element_count(layout) == 1 && !holds_floats(layout))
            memcpy(inputs->arguments[i], &whole, sizeof whole);
    }
    if (kind != PROBE_SEQUENCE || count + 2 > MOST_ARGUMENTS) return;
    set_address(inputs->arguments[count], MEMORY_BYTES - SLOT_BYTES);
    /* nvcc takes what a reference names to be apart from what `watched` points to. */
    bool takes_reference = false;
    FOR_EACH(parameter, function->parameters) takes_reference |= ends_with(parameter->type.canonical, "&");
    set_address(inputs->arguments[count + 1], takes_reference ? MEMORY_BYTES - 1 : 0);
}

static const char *element_to_text(Arena *arena, uint64_t bits, LaneType type) {
    if (is_floating(type))
        return format(arena, "%.*Lg",
                      type.bits == 64   ? 17
                      : type.bits == 32 ? 9
                                        : 5,
                      float_decode(bits, type));
    if (type.class == CLASS_SIGNED) return format(arena, "%" PRId64, (int64_t)extended(bits, type));
    return format(arena, bits < 256 ? "%" PRIu64 : "%#" PRIx64, bits);
}

const char *value_to_text(Arena *arena, const uint8_t *bytes, Layout layout) {
    Strings elements = {0};
    for (size_t i = 0; i < element_count(layout); i++)
        list_add(arena, &elements,
                 element_to_text(arena, element_at(bytes, layout, i), element_type(layout)));
    return format(arena, elements.count == 1 ? "%s" : "{%s}", join(arena, elements, ", "));
}

const char *call_to_text(Arena *arena, const DeviceFunction *function, const Inputs *inputs) {
    Strings arguments = {0};
    for (size_t i = 0; i < function->parameters.count && i < MOST_ARGUMENTS; i++) {
        Layout layout = function->parameters.items[i].type.layout;
        const uint8_t *bytes =
            layout.is_address ? inputs->memory + slot_offset(function, i) : inputs->arguments[i];
        list_add(arena, &arguments,
                 format(arena, "%s%s", layout.is_address ? "&" : "", value_to_text(arena, bytes, layout)));
    }
    return format(arena, "%s(%s)", function->name, join(arena, arguments, ", "));
}
