#include "jobs/diff/device_functions.h"

#include "jobs/audit/verdict.h"
#include "util/name_set.h"
#include "util/progress.h"

/* The overloads of one name share a change. */
static Change *change_for(Arena *arena, ChangeKind kind, const DeviceFunction *function, Changes *changes) {
    Change *found = NULL;
    FOR_EACH(change, *changes) {
        if (change->kind == kind && change->subject == SUBJECT_DEVICE_FUNCTION &&
            equal(change->names.items[0], function->name))
            found = change;
    }
    if (!found) {
        list_add(arena, changes, (Change){.kind = kind, .subject = SUBJECT_DEVICE_FUNCTION});
        found = &changes->items[changes->count - 1];
        list_add(arena, &found->names, function->name);
    }
    const char *call = device_call(arena, function);
    if (!strings_contain(found->calls, call)) list_add(arena, &found->calls, call);
    return found;
}

static void add_difference(Arena *arena, const DeviceFunction *function, Difference difference,
                           Changes *changes) {
    if (equal(difference.old, difference.new)) return;
    Change *change = change_for(arena, CHANGE_CHANGED, function, changes);
    list_add(arena, &change->details, (Detail){.difference = difference});
}

static NameSet index_calls(Arena *arena, const DeviceLibrary *library) {
    NameSet calls = {0};
    FOR_EACH(function, library->declarations.functions)
    name_set_claim(arena, &calls, device_call(arena, function), function);
    return calls;
}

static void add_missing(Arena *arena, ChangeKind kind, const DeviceLibrary *library, const NameSet *other,
                        Changes *changes) {
    FOR_EACH(function, library->declarations.functions) {
        if (!name_set_find(other, device_call(arena, function))) change_for(arena, kind, function, changes);
    }
}

/* Without the parameters' names, which no caller sees. */
static const char *interface_of(Arena *arena, const DeviceFunction *function) {
    Strings types = {0};
    FOR_EACH(at, function->parameters)
    list_add(arena, &types, format(arena, at->has_default ? "[%s]" : "%s", at->type.canonical));
    return format(arena, "%s(%s)", function->result.canonical, join(arena, types, ", "));
}

/* The verdict is about what the subject lacks or does otherwise, so each side takes a turn at being that. */
static void compare_code(Arena *arena, const DeviceFunction *function, const Compiled *old,
                         const Compiled *new, Changes *changes) {
    if (old->failure || new->failure) {
        add_difference(arena, function,
                       (Difference){"compiles", old->failure ? "no" : "yes", new->failure ? "no" : "yes"},
                       changes);
        return;
    }
    const char *before = join(arena, compiled_lines(arena, old), " "),
               *after = join(arena, compiled_lines(arena, new), " ");
    Verdict verdict = judge_function(arena, &(Comparison){function, {"the new", "the old"}, {new, old}});
    if (verdict.harm >= HARM_UNCHECKED && !equal(before, after))
        verdict = judge_function(arena, &(Comparison){function, {"the old", "the new"}, {old, new}});
    if (verdict.harm >= HARM_NONE || (verdict.harm == HARM_UNCHECKED && equal(before, after))) return;
    Change *change = change_for(arena, CHANGE_CHANGED, function, changes);
    Difference difference = {harm_names[verdict.harm], join(arena, compiled_opcodes(arena, old), " "),
                             join(arena, compiled_opcodes(arena, new), " ")};
    list_add(arena, &change->details,
             (Detail){difference, .evidence = verdict.example ? verdict.example : verdict.cause});
}

bool compare_device_functions(Arena *arena, DeviceLibrary *old, DeviceLibrary *new, Changes *changes,
                              Error *error) {
    NameSet old_calls = index_calls(arena, old), new_calls = index_calls(arena, new);
    add_missing(arena, CHANGE_REMOVED, old, &new_calls, changes);
    add_missing(arena, CHANGE_ADDED, new, &old_calls, changes);

    DeviceFunctions olds = {0}, news = {0};
    FOR_EACH(function, new->declarations.functions) {
        const DeviceFunction *before = name_set_find(&old_calls, device_call(arena, function));
        if (!before) continue;
        add_difference(arena, function,
                       (Difference){"signature", interface_of(arena, before), interface_of(arena, function)},
                       changes);
        if (before->left_out || function->left_out ||
            !equal(before->result.canonical, function->result.canonical))
            continue;
        list_add(arena, &olds, before);
        list_add(arena, &news, function);
    }
    Lowerings before, after;
    if (!lower_functions(arena, old, olds, LOWER_NVCC_ONLY, &before, error) ||
        !lower_functions(arena, new, news, LOWER_NVCC_ONLY, &after, error))
        return false;
    for (size_t i = 0; i < news.count; i++) {
        if (i % 50 == 0) progress_show("comparing (%zu of %zu)", i + 1, news.count);
        compare_code(arena, news.items[i], &before.items[i].by[COMPILER_NVCC],
                     &after.items[i].by[COMPILER_NVCC], changes);
    }
    return true;
}
