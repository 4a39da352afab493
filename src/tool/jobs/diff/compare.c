#include "jobs/diff/compare.h"

#include <inttypes.h>

const char *const change_kind_names[CHANGE_KIND_COUNT] = {"removed", "added", "changed"};

static const char *function_name(Arena *arena, const Wrapper *wrapper) {
    return wrapper->is_sparse ? format(arena, "%s (sparse)", wrapper->function) : wrapper->function;
}

static void add_detail(Arena *arena, Change *change, Difference difference, const char *wrapper) {
    FOR_EACH(detail, change->details) {
        const Difference *known = &detail->difference;
        if (equal(known->property, difference.property) && equal(known->old, difference.old) &&
            equal(known->new, difference.new)) {
            list_add(arena, &detail->wrappers, wrapper);
            return;
        }
    }
    Detail detail = {.difference = difference};
    list_add(arena, &detail.wrappers, wrapper);
    list_add(arena, &change->details, detail);
}

/* Adds the wrapper if the change is about it. `other` is its namesake in the other catalog, or NULL. */
static void add_wrapper(Arena *arena, Change *change, const Wrapper *wrapper, const Wrapper *other) {
    if ((change->kind == CHANGE_CHANGED) != (other != NULL)) return;
    if (other) {
        Differences differences = wrapper_differences(arena, other, wrapper);
        if (!differences.count) return;
        FOR_EACH(difference, differences) add_detail(arena, change, *difference, wrapper->name);
    }
    list_add(arena, &change->wrappers, wrapper->name);
    if (wrapper->element.scalar) list_add(arena, &change->elements, type_name(arena, wrapper->element));
}

/* An element type comes to or goes from many functions at once, which is one change. */
static void add_change(Arena *arena, Changes *changes, Change change) {
    FOR_EACH(known, *changes) {
        if (change.kind == CHANGE_CHANGED || known->kind != change.kind || change.is_every_element ||
            known->is_every_element ||
            !equal(join(arena, known->elements, " "), join(arena, change.elements, " ")))
            continue;
        known->subject = SUBJECT_ELEMENTS;
        list_add(arena, &known->names, change.names.items[0]);
        FOR_EACH(name, change.wrappers) list_add(arena, &known->wrappers, *name);
        return;
    }
    list_add(arena, changes, change);
}

/* Goes by name, not by neighbourhood: the wrappers of one function may lie in several families. */
static void compare_functions(Arena *arena, ChangeKind kind, const Catalog *catalog, const Catalog *other,
                              Changes *changes) {
    bool *is_taken = arena_new(arena, bool, catalog->wrappers.count);
    for (size_t first = 0; first < catalog->wrappers.count; first++) {
        if (is_taken[first]) continue;
        const Wrapper *leader = &catalog->wrappers.items[first];
        Change change = {.kind = kind, .subject = SUBJECT_FUNCTION};
        size_t size = 0;
        for (size_t i = first; i < catalog->wrappers.count; i++) {
            const Wrapper *wrapper = &catalog->wrappers.items[i];
            if (wrapper->is_sparse != leader->is_sparse || !equal(wrapper->function, leader->function))
                continue;
            is_taken[i] = true;
            size++;
            add_wrapper(arena, &change, wrapper, catalog_wrapper(other, wrapper->name));
        }
        change.is_every_element = change.wrappers.count == size;
        list_add(arena, &change.names, function_name(arena, leader));
        if (change.wrappers.count) add_change(arena, changes, change);
    }
}

static const char *enumerators_text(Arena *arena, const Enumeration *enumeration) {
    Strings values = {0};
    FOR_EACH(at, enumeration->values)
    list_add(arena, &values, format(arena, "%s = %" PRId64, at->name, at->value));
    return format(arena, "{%s}", join(arena, values, ", "));
}

static void compare_enumerations(Arena *arena, ChangeKind kind, const Catalog *catalog, const Catalog *other,
                                 Changes *changes) {
    FOR_EACH(enumeration, catalog->enumerations) {
        const Enumeration *namesake = catalog_enumeration(other, enumeration->name);
        if ((kind == CHANGE_CHANGED) != (namesake != NULL)) continue;
        Change change = {.kind = kind, .subject = SUBJECT_ENUM};
        list_add(arena, &change.names, enumeration->name);
        if (namesake) {
            Difference values = {"values", enumerators_text(arena, namesake),
                                 enumerators_text(arena, enumeration)};
            if (equal(values.old, values.new)) continue;
            list_add(arena, &change.details, (Detail){.difference = values});
        }
        list_add(arena, changes, change);
    }
}

/* The reason is clang's wording, which may change with its version, so the call alone counts. */
static void compare_unlowered(Arena *arena, ChangeKind kind, const Catalog *catalog, const Catalog *other,
                              Changes *changes) {
    Strings known = {0};
    FOR_EACH(at, other->unlowered) list_add(arena, &known, at->call);
    Change change = {.kind = kind, .subject = SUBJECT_UNLOWERED};
    FOR_EACH(at, catalog->unlowered) {
        if (!strings_contain(known, at->call)) list_add(arena, &change.names, at->call);
    }
    if (change.names.count) list_add(arena, changes, change);
}

Changes catalog_compare(Arena *arena, const Catalog *old, const Catalog *new) {
    Changes changes = {0};
    for (ChangeKind kind = CHANGE_REMOVED; kind < CHANGE_KIND_COUNT; kind++) {
        const Catalog *catalog = kind == CHANGE_REMOVED ? old : new,
                      *other = kind == CHANGE_REMOVED ? new : old;
        compare_functions(arena, kind, catalog, other, &changes);
        compare_enumerations(arena, kind, catalog, other, &changes);
        if (kind != CHANGE_CHANGED) compare_unlowered(arena, kind, catalog, other, &changes);
    }
    return changes;
}
