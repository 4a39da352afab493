/* Any text is refused with a message, or gives a query that reads the same after it is printed. */
#include "jobs/lookup/call.h"

#include <stdint.h>
#include <stdlib.h>

static bool is_same(Arena *arena, const Query *a, const Query *b) {
    return a->kind == b->kind && equal(a->name, b->name) && equal(a->type, b->type) &&
           a->has_predicate == b->has_predicate && a->arguments.count == b->arguments.count &&
           equal(join(arena, a->arguments, "\n"), join(arena, b->arguments, "\n"));
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Arena arena = {0};
    Error error = {0};
    Query query, again;
    bool is_sound = query_parse(&arena, copy_bytes(&arena, bytes, size), &query, &error)
                        ? query_parse(&arena, query_print(&arena, &query), &again, &error) &&
                              is_same(&arena, &query, &again)
                        : *error.message != '\0';
    if (!is_sound) abort();
    Strings parts = query_parts(&arena, copy_bytes(&arena, bytes, size));
    FOR_EACH(part, parts) query_parse(&arena, *part, &query, &error);
    arena_free(&arena);
    return 0;
}
