#include "catalog/value.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

const char *const conversion_names[CONVERT_COUNT] = {
    "trunc", "zext", "sext", "bitcast", "fptrunc", "fpext", "fptoui", "fptosi", "uitofp", "sitofp", "nonzero",
};

Value value_constant(Machine machine, uint64_t bits) {
    uint64_t mask = UINT64_MAX >> (64 - machines[machine].bits);
    return (Value){.source = SOURCE_CONSTANT, .bits = bits & mask, .machine = machine};
}

Value value_parameter(const Wrapper *wrapper, unsigned parameter, unsigned field) {
    return (Value){.source = SOURCE_PARAMETER,
                   .index = parameter,
                   .field = field,
                   .machine = type_field_machine(wrapper->parameters.items[parameter].type)};
}

int64_t value_signed(const Value *constant) {
    uint64_t sign = UINT64_C(1) << (machines[constant->machine].bits - 1);
    return (int64_t)((constant->bits ^ sign) - sign);
}

Machine value_machine(const Value *value) {
    return value->conversion_count ? value->conversions[value->conversion_count - 1].to : value->machine;
}

bool value_equal(const Value *a, const Value *b) {
    return a->source == b->source && a->index == b->index && a->field == b->field && a->bits == b->bits &&
           a->machine == b->machine && a->conversion_count == b->conversion_count &&
           memcmp(a->conversions, b->conversions, a->conversion_count * sizeof(Conversion)) == 0;
}

bool values_equal(Values a, Values b) {
    if (a.count != b.count) return false;
    for (size_t i = 0; i < a.count; i++)
        if (!value_equal(&a.items[i], &b.items[i])) return false;
    return true;
}

bool wrapper_has_same_outcome(const Wrapper *a, const Wrapper *b) {
    bool same = values_equal(a->results, b->results) && a->store_order.count == b->store_order.count;
    for (size_t i = 0; same && i < a->store_order.count; i++)
        same = a->store_order.items[i] == b->store_order.items[i];
    for (size_t i = 0; same && i < a->parameters.count; i++)
        same = values_equal(a->parameters.items[i].stores, b->parameters.items[i].stores);
    return same;
}

static bool applies(ConversionKind kind, const MachineInfo *from, const MachineInfo *to) {
    bool integers = !from->is_float && !to->is_float, floats = from->is_float && to->is_float;
    switch (kind) {
    case CONVERT_TRUNC: return integers && to->bits < from->bits;
    case CONVERT_ZEXT:
    case CONVERT_SEXT: return integers && to->bits > from->bits;
    case CONVERT_BITCAST: return to->bits == from->bits;
    case CONVERT_FPTRUNC: return floats && to->bits < from->bits;
    case CONVERT_FPEXT: return floats && to->bits > from->bits;
    case CONVERT_FPTOUI:
    case CONVERT_FPTOSI: return from->is_float && !to->is_float;
    case CONVERT_UITOFP:
    case CONVERT_SITOFP: return !from->is_float && to->is_float;
    default: return integers && to->bits == 1;
    }
}

bool value_convert(Value *value, ConversionKind kind, Machine to) {
    Machine from = value_machine(value);
    if (from == to) return true;
    if (!applies(kind, &machines[from], &machines[to])) return false;

    bool keeps_bits = kind <= CONVERT_BITCAST;
    if (value->source == SOURCE_CONSTANT && !value->conversion_count &&
        (keeps_bits || kind == CONVERT_NONZERO)) {
        uint64_t bits = kind == CONVERT_SEXT ? (uint64_t)value_signed(value) : value->bits;
        *value = value_constant(to, keeps_bits ? bits : bits != 0);
        return true;
    }
    if (value->conversion_count) {
        ConversionKind last = value->conversions[value->conversion_count - 1].kind;
        bool extended = last == CONVERT_ZEXT || last == CONVERT_SEXT;
        if ((keeps_bits && kind == last) ||
            (extended && (kind == CONVERT_TRUNC || kind == CONVERT_NONZERO))) {
            value->conversion_count--;
            bool still_wider = machines[to].bits > machines[value_machine(value)].bits;
            return value_convert(value, still_wider ? last : kind, to);
        }
    }
    if (value->conversion_count == MOST_CONVERSIONS) return false;
    value->conversions[value->conversion_count++] = (Conversion){kind, to};
    return true;
}

const char *value_immediate(Arena *arena, const Value *constant) {
    if (constant->machine == MACHINE_F32) return format(arena, "0f%08" PRIX64, constant->bits);
    if (constant->machine == MACHINE_F64) return format(arena, "0d%016" PRIX64, constant->bits);
    return format(arena, "%" PRId64, value_signed(constant));
}

const char *value_source_text(Arena *arena, const Wrapper *wrapper, const Value *value) {
    if (value->source == SOURCE_OUTPUT) return format(arena, "$%u", value->index);
    if (value->source == SOURCE_CONSTANT)
        return format(arena, "%s:0x%" PRIx64, machines[value->machine].name, value->bits);
    const Parameter *parameter = &wrapper->parameters.items[value->index];
    return type_field_of(arena, parameter->type, parameter->name, value->field);
}

const char *value_text(Arena *arena, const Wrapper *wrapper, const Value *value) {
    const char *text = value_source_text(arena, wrapper, value);
    for (const Conversion *at = value->conversions; at < value->conversions + value->conversion_count; at++)
        text = format(arena, "%s.%s(%s)", conversion_names[at->kind], machines[at->to].name, text);
    return text;
}

/* Moves past `word` and the `mark` after it, if they come next. */
static bool accept(const char **at, const char *word, char mark) {
    if (!starts_with(*at, word) || (*at)[strlen(word)] != mark) return false;
    *at += strlen(word) + 1;
    return true;
}

static Machine accept_machine(const char **at, char mark) {
    Machine machine = MACHINE_I1;
    while (machine < MACHINE_COUNT && !accept(at, machines[machine].name, mark)) machine++;
    return machine;
}

static bool parse_parameter(const Wrapper *wrapper, const char **at, Value *value) {
    size_t size = strcspn(*at, ".)");
    FOR_EACH(parameter, wrapper->parameters) {
        if (strlen(parameter->name) != size || !starts_with(*at, parameter->name)) continue;
        *value = value_parameter(wrapper, (unsigned)(parameter - wrapper->parameters.items), 0);
        *at += size;
        if (!parameter->type.lanes || parameter->type.is_pointer) return true;
        if (!accept(at, "", '.')) return false;
        while (value->field < parameter->type.lanes && !accept(at, "", "xyzw"[value->field])) value->field++;
        return value->field < parameter->type.lanes;
    }
    return false;
}

static bool parse_source(const Wrapper *wrapper, const char **at, Value *value) {
    bool is_output = accept(at, "", '$');
    Machine machine = is_output ? MACHINE_COUNT : accept_machine(at, ':');
    if (!is_output && machine == MACHINE_COUNT) return parse_parameter(wrapper, at, value);
    if (!isdigit((unsigned char)**at)) return false;
    char *end;
    uint64_t number = strtoull(*at, &end, is_output ? 10 : 16);
    *at = end;
    if (!is_output) {
        *value = value_constant(machine, number);
        return value->bits == number;
    }
    *value = (Value){.source = SOURCE_OUTPUT, .index = (unsigned)number};
    value->machine = wrapper_output_machine(wrapper, value->index);
    return value->index == number && value->machine != MACHINE_COUNT;
}

static bool parse(const Wrapper *wrapper, const char **at, Value *value, unsigned depth) {
    for (ConversionKind kind = CONVERT_TRUNC; kind < CONVERT_COUNT && depth < MOST_CONVERSIONS; kind++) {
        const char *inner = *at;
        Machine to =
            accept(&inner, conversion_names[kind], '.') ? accept_machine(&inner, '(') : MACHINE_COUNT;
        if (to == MACHINE_COUNT) continue;
        *at = inner;
        return parse(wrapper, at, value, depth + 1) && accept(at, "", ')') && value_convert(value, kind, to);
    }
    return parse_source(wrapper, at, value);
}

bool value_parse(const Wrapper *wrapper, const char *text, Value *value) {
    return parse(wrapper, &text, value, 0) && !*text;
}
