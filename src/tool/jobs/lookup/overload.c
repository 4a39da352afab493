#include "jobs/lookup/overload.h"

#include "emit/c_syntax.h"
#include "jobs/lookup/describe.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { NO_FIT = INT_MAX };

static int misfit_of(const char *argument, bool wants_address) {
    bool is_address = *argument == '&' || equal(argument, "nullptr") || starts_with(argument, "bool");
    return is_address == wants_address ? 0 : is_address ? 4 : 2;
}

/* `skipped` is 1 for the form that takes the address of its result first. */
static int misfit(const Wrapper *wrapper, const Query *query, size_t skipped) {
    Strings arguments = query->arguments;
    if (!arguments.count) return skipped ? NO_FIT : wrapper->is_sparse;
    if ((skipped && !wrapper->has_pointer_form) || arguments.count - skipped > wrapper->parameters.count)
        return NO_FIT;
    int sum = skipped ? 1 + misfit_of(arguments.items[0], true) : 0;
    for (size_t i = 0; i < wrapper->parameters.count; i++) {
        const Parameter *parameter = &wrapper->parameters.items[i];
        if (i + skipped < arguments.count)
            sum += misfit_of(arguments.items[i + skipped], parameter->type.is_pointer);
        else if (!parameter->has_default)
            return NO_FIT;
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
    int least = NO_FIT;
    Text signatures = {.arena = arena};
    FOR_EACH(at, candidates) {
        const Wrapper *wrapper = *at;
        text_add(&signatures, "\n  %s", call_signature(arena, catalog, wrapper, NULL));
        for (size_t skipped = 0; skipped <= 1; skipped++) {
            int sum = misfit(wrapper, query, skipped);
            if (sum >= least) continue;
            least = sum;
            size_t position = (size_t)wrapper->selector + skipped;
            bool is_given = wrapper->selector >= 0 && position < query->arguments.count;
            *chosen = (Overload){
                wrapper, is_given ? case_named(arena, catalog, wrapper, query->arguments.items[position])
                                  : default_case(wrapper)};
        }
    }
    return least != NO_FIT ||
           fail(error, "%s does not take %zu argument%s. Leave them out, or write them as in:%s", query->name,
                query->arguments.count, query->arguments.count == 1 ? "" : "s", text_string(&signatures));
}
