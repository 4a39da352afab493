#include "emit/generic.h"

/* Position 0 is the result. */
static Type type_at(const Wrapper *wrapper, size_t position) {
    return position ? wrapper->parameters.items[position - 1].type : wrapper->result;
}

static bool is_element_at(const Wrapper *group, size_t count, size_t position) {
    for (const Wrapper *at = group; at < group + count; at++)
        if (!type_equal(type_at(at, position), at->element)) return false;
    return true;
}

static bool is_fixed_at(const Wrapper *group, size_t count, size_t position) {
    for (const Wrapper *at = group; at < group + count; at++)
        if (!type_equal(type_at(at, position), type_at(group, position))) return false;
    return true;
}

bool *generic_positions(Arena *arena, const Wrapper *group, size_t count) {
    size_t parameter_count = group->parameters.count;
    for (const Wrapper *at = group; at < group + count; at++)
        if (!at->element.scalar || at->parameters.count != parameter_count) return NULL;
    bool *is_element = arena_new(arena, bool, parameter_count + 1), has_element = false;
    for (size_t i = 0; i <= parameter_count; i++) {
        /* With one element type, the first place that has it is taken to be the only one that means it. */
        is_element[i] = is_element_at(group, count, i) && (count > 1 || !has_element);
        has_element |= is_element[i];
        if (!is_element[i] && !is_fixed_at(group, count, i)) return NULL;
    }
    return is_element;
}

const Wrapper *generic_widest(const Wrapper *group, size_t count) {
    const Wrapper *found = group;
    for (const Wrapper *at = group; at < group + count; at++)
        if (at->results.count > found->results.count) found = at;
    return found;
}
