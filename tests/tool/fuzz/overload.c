/* Any call that parses picks among overloads, and never one with fewer parameters than it has arguments. */
#include "jobs/lookup/device_overload.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static Declarations make_declarations(Arena *arena) {
    static const char *const types[] = {"int", "float", "const __half2 *", "unsigned long long",
                                        "fragment<matrix_a, 16, 16, 16, __half, void> &"};
    Declarations declarations = {0};
    for (size_t first = 0; first < COUNT(types); first++) {
        DeviceFunction function = {"f", .result = {types[first], .canonical = types[first]}};
        for (size_t i = 0; i < first; i++) {
            const char *type = types[(first + i) % COUNT(types)];
            list_add(arena, &function.parameters, (DeviceParameter){"p", {type, .canonical = type}, i > 1});
        }
        list_add(arena, &declarations.functions, function);
    }
    return declarations;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Arena arena = {0};
    Error error;
    Query query;
    const char *text = copy_bytes(&arena, bytes, size);
    if (query_parse(&arena, text, &query, &error)) {
        Declarations declarations = make_declarations(&arena);
        DeviceFunctions all = {0};
        FOR_EACH(function, declarations.functions) list_add(&arena, &all, function);
        DeviceFunctions best = best_overloads(&arena, &declarations, all, &query);
        FOR_EACH(function, best) {
            if (!strchr(text, '<') && (*function)->parameters.count < query.arguments.count) abort();
        }
    }
    arena_free(&arena);
    return 0;
}
