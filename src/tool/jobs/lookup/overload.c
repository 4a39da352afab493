#include "jobs/lookup/overload.h"

#include "emit/c_syntax.h"
#include "jobs/lookup/describe.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* The overload with the smallest penalty wins. An address where a value belongs is surely wrong. A plain name
 * where an address belongs may be a pointer variable, so it costs less. The last two only break ties. */
enum {
    PENALTY_IMPOSSIBLE = INT_MAX,
    PENALTY_UNWANTED_ADDRESS = 4,
    PENALTY_MAYBE_NO_ADDRESS = 2,
    PENALTY_POINTER_FORM = 1,
    PENALTY_SPARSE = 1,
};

static int argument_penalty(const char *argument, bool wants_address) {
    bool is_address = *argument == '&' || equal(argument, "nullptr") || starts_with(argument, "bool");
    if (is_address == wants_address) return 0;
    return is_address ? PENALTY_UNWANTED_ADDRESS : PENALTY_MAYBE_NO_ADDRESS;
}

/* `skipped` is 1 for the form that takes the address of its result first. */
static int overload_penalty(const Wrapper *wrapper, const Query *query, size_t skipped) {
    Strings arguments = query->arguments;
    if (!arguments.count) return skipped ? PENALTY_IMPOSSIBLE : wrapper->is_sparse ? PENALTY_SPARSE : 0;
    if ((skipped && !wrapper->has_pointer_form) || arguments.count - skipped > wrapper->parameters.count)
        return PENALTY_IMPOSSIBLE;
    int sum = skipped ? PENALTY_POINTER_FORM + argument_penalty(arguments.items[0], true) : 0;
    for (size_t i = 0; i < wrapper->parameters.count; i++) {
        const Parameter *parameter = &wrapper->parameters.items[i];
        if (i + skipped < arguments.count)
            sum += argument_penalty(arguments.items[i + skipped], parameter->type.is_pointer);
        else if (!parameter->has_default)
            return PENALTY_IMPOSSIBLE;
    }
    return sum;
}

/* An argument that is no constant leaves the default case on show. */
static size_t case_named(Arena *arena, const Catalog *catalog, const Wrapper *wrapper, const char *argument) {
    char *end;
    long long number = strtoll(argument, &end, 0);
    if (end > argument && !end[strspn(end, "uUlL")]) return case_of(wrapper, number);
    const Enumeration *enumeration =
        catalog_enumeration(catalog, wrapper->parameters.items[wrapper->selector].enumeration);
    for (size_t i = 0; enumeration && i < enumeration->values.count; i++) {
        const Enumerator *named = &enumeration->values.items[i];
        if (ends_with(argument, named->name) || equal(argument, c_enumerator(arena, named->name)))
            return case_of(wrapper, named->value);
    }
    return default_case(wrapper);
}

bool choose_overload(Arena *arena, const Catalog *catalog, Wrappers candidates, const Query *query,
                     Overload *chosen, Error *error) {
    int least = PENALTY_IMPOSSIBLE;
    Text signatures = {.arena = arena};
    FOR_EACH(at, candidates) {
        const Wrapper *wrapper = *at;
        text_add(&signatures, "\n  %s", call_signature(arena, catalog, wrapper, NULL));
        for (size_t skipped = 0; skipped <= 1; skipped++) {
            int sum = overload_penalty(wrapper, query, skipped);
            if (sum >= least) continue;
            least = sum;
            size_t position = (size_t)wrapper->selector + skipped;
            bool is_given = wrapper->selector >= 0 && position < query->arguments.count;
            *chosen = (Overload){
                wrapper, is_given ? case_named(arena, catalog, wrapper, query->arguments.items[position])
                                  : default_case(wrapper)};
        }
    }
    return least != PENALTY_IMPOSSIBLE ||
           fail(error, "%s does not take %zu argument%s. Leave them out, or write them as in:%s", query->name,
                query->arguments.count, query->arguments.count == 1 ? "" : "s", text_string(&signatures));
}
