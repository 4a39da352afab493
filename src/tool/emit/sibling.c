#include "emit/sibling.h"

#include "catalog/value.h"

#include <stdlib.h>
#include <string.h>

static bool has_same_source(const Value *a, const Value *b) {
    return a->source == b->source && a->index == b->index && a->field == b->field && a->bits == b->bits;
}

static bool has_conversions_at(const Value *whole, unsigned start, const Value *part) {
    return memcmp(whole->conversions + start, part->conversions,
                  part->conversion_count * sizeof(Conversion)) == 0;
}

/* Finds what to pass so that the sibling's operand `theirs` comes out as `ours`. */
static bool match_input(const Value *ours, const Value *theirs, Values *arguments) {
    if (!has_same_source(ours, theirs) || ours->conversion_count < theirs->conversion_count) return false;
    if (theirs->source != SOURCE_PARAMETER) return value_equal(ours, theirs);
    Value argument = *ours, *slot = &arguments[theirs->index].items[theirs->field];
    argument.conversion_count -= theirs->conversion_count;
    if (!has_conversions_at(ours, argument.conversion_count, theirs) ||
        value_machine(&argument) != theirs->machine ||
        (slot->source == SOURCE_PARAMETER && !value_equal(slot, &argument)))
        return false;
    *slot = argument;
    return true;
}

/* Finds the field of the sibling's result that is on the way to `ours`. */
static bool match_result(const Value *ours, const Wrapper *sibling, Value *result) {
    for (unsigned field = 0; field < sibling->results.count; field++) {
        const Value *theirs = &sibling->results.items[field];
        if (ours->source != SOURCE_OUTPUT || !has_same_source(ours, theirs) ||
            ours->conversion_count < theirs->conversion_count || !has_conversions_at(ours, 0, theirs))
            continue;
        *result = (Value){.source = SOURCE_OUTPUT, .field = field, .machine = value_machine(theirs)};
        for (unsigned i = theirs->conversion_count; i < ours->conversion_count; i++)
            result->conversions[result->conversion_count++] = ours->conversions[i];
        return true;
    }
    return false;
}

static bool runs_same_instructions(const Wrapper *a, const Wrapper *b) {
    bool same = a->steps.count == b->steps.count && a->parameters.count == b->parameters.count &&
                a->selector == b->selector && a->cases.count == b->cases.count && a->min_arch == b->min_arch;
    for (size_t i = 0; same && i < a->cases.count; i++) same = a->cases.items[i] == b->cases.items[i];
    for (size_t i = 0; same && i < a->steps.count; i++)
        for (size_t k = 0; same && k < wrapper_case_count(a); k++)
            same = a->steps.items[i].instructions.items[k] == b->steps.items[i].instructions.items[k];
    return same;
}

static bool match(Arena *arena, const Wrapper *wrapper, const Wrapper *sibling, SiblingCall *call) {
    if (!runs_same_instructions(wrapper, sibling) || wrapper->result.is_pointer || sibling->result.is_pointer)
        return false;
    SiblingCall found = {.sibling = sibling,
                         .arguments = arena_new(arena, Values, wrapper->parameters.count)};
    for (unsigned i = 0; i < wrapper->parameters.count; i++) {
        const Parameter *ours = &wrapper->parameters.items[i], *theirs = &sibling->parameters.items[i];
        bool same_type = type_equal(ours->type, theirs->type);
        if (!values_equal(ours->stores, theirs->stores)) return false;
        if (!same_type && (ours->type.is_pointer || theirs->type.is_pointer || (int)i == wrapper->selector))
            return false;
        FOR_EACH(store, ours->stores) {
            if (store->source == SOURCE_PARAMETER) return false;
        }
        /* A parameter of the same type is passed on. The fields of another are zero until an operand needs
         * them. */
        for (unsigned field = 0; field < type_field_count(theirs->type); field++) {
            Value passed = value_parameter(sibling, i, field);
            list_add(arena, &found.arguments[i], same_type ? passed : value_constant(passed.machine, 0));
        }
    }
    for (size_t i = 0; i < wrapper->steps.count; i++) {
        Values ours = wrapper->steps.items[i].inputs, theirs = sibling->steps.items[i].inputs;
        for (size_t k = 0; k < ours.count; k++)
            if (!match_input(&ours.items[k], &theirs.items[k], found.arguments)) return false;
    }
    FOR_EACH(ours, wrapper->results) {
        Value result;
        if (!match_result(ours, sibling, &result)) return false;
        list_add(arena, &found.results, result);
    }
    *call = found;
    return true;
}

/* The most conversions that any one operand or result goes through. */
static unsigned most_conversions(const Wrapper *wrapper) {
    unsigned most = 0;
    FOR_EACH(value, wrapper->results) {
        if (value->conversion_count > most) most = value->conversion_count;
    }
    FOR_EACH(step, wrapper->steps) {
        FOR_EACH(value, step->inputs) {
            if (value->conversion_count > most) most = value->conversion_count;
        }
    }
    return most;
}

/* A caller can add a conversion or drop a field, but cannot undo one or make one up. So the wrappers that
 * can serve the most siblings come first: those that convert least, and of those the ones that return most.
 */
static int compare_generality(const void *left, const void *right) {
    const Wrapper *a = *(const Wrapper *const *)left, *b = *(const Wrapper *const *)right;
    int order = (int)most_conversions(a) - (int)most_conversions(b);
    if (!order) order = (int)b->results.count - (int)a->results.count;
    return order ? order : (a > b) - (a < b);
}

SiblingCall *sibling_calls(Arena *arena, const Wrapper *group, size_t count) {
    SiblingCall *calls = arena_new(arena, SiblingCall, count);
    /* A user's functions are few, and may differ in ways that `match` does not look at. */
    if (!group->element.scalar || group->origin == ORIGIN_USER) return calls;
    const Wrapper **in_turn = arena_new(arena, const Wrapper *, count);
    for (size_t i = 0; i < count; i++) in_turn[i] = &group[i];
    qsort(in_turn, count, sizeof(const Wrapper *), compare_generality);

    LIST(const Wrapper *) with_asm = {0};
    for (size_t i = 0; i < count; i++) {
        SiblingCall *call = &calls[in_turn[i] - group];
        for (size_t k = 0; k < with_asm.count && !call->sibling; k++)
            match(arena, in_turn[i], with_asm.items[k], call);
        if (!call->sibling) list_add(arena, &with_asm, in_turn[i]);
    }
    return calls;
}
