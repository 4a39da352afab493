#include "survey/bodies.h"

#include "catalog/value.h"

static bool has_same_steps(const Wrapper *a, const Wrapper *b) {
    bool same = a->steps.count == b->steps.count;
    for (size_t i = 0; same && i < a->steps.count; i++) {
        const Step *first = &a->steps.items[i], *second = &b->steps.items[i];
        same = values_equal(first->inputs, second->inputs);
        for (size_t k = 0; same && k < first->instructions.count; k++)
            same = instruction_equal(first->instructions.items[k], second->instructions.items[k]);
    }
    return same;
}

static bool has_same_body(const Wrapper *a, const Wrapper *b) {
    bool same = a->selector == b->selector && a->cases.count == b->cases.count &&
                a->has_no_default == b->has_no_default;
    for (size_t i = 0; same && i < a->cases.count; i++) same = a->cases.items[i] == b->cases.items[i];
    return same && has_same_steps(a, b) && wrapper_has_same_outcome(a, b);
}

/* NULL if that GPU has none. */
static Call *call_for(CallPointers calls, const char *arch) {
    FOR_EACH(call, calls) {
        if (!(*call)->failure && strings_contain((*call)->archs, arch)) return *call;
    }
    return NULL;
}

/* Only C can tell sm_90a from sm_90, so the two cannot have different bodies. The earlier call wins. */
static bool contradicts(const Call *call, const Call *earlier) {
    FOR_EACH(ours, call->archs) {
        FOR_EACH(theirs, earlier->archs) {
            if (arch_number(*ours) == arch_number(*theirs))
                return !has_same_body(&call->wrapper, &earlier->wrapper);
        }
    }
    return false;
}

/* Returns the first call that has no failure. */
static const Call *drop_incompatible(Arena *arena, CallPointers calls) {
    const Call *first = NULL;
    FOR_EACH(at, calls) {
        Call *call = *at;
        if (!first && !call->failure) first = call;
        if (first && !call->failure && !wrapper_has_same_signature(&call->wrapper, &first->wrapper))
            call->failure = "it has another signature there";
        for (Call **earlier = calls.items; earlier < at && !call->failure; earlier++)
            if (!(*earlier)->failure && contradicts(call, *earlier))
                call->failure = format(
                    arena, "a wrapper has one body for the GPUs of one number. For this one, pass --arch %s",
                    call->arch);
    }
    return first;
}

static Wrapper with_names_of(Arena *arena, const Wrapper *body, const Wrapper *signature) {
    Wrapper copy = wrapper_copy(arena, body);
    for (size_t i = 0; i < copy.parameters.count; i++) {
        copy.parameters.items[i] = signature->parameters.items[i];
        copy.parameters.items[i].stores = body->parameters.items[i].stores;
    }
    return copy;
}

bool bodies_join(Arena *arena, CallPointers calls, Strings all, Wrapper *wrapper) {
    const Call *first = drop_incompatible(arena, calls);
    Strings available = {0};
    const Wrapper *newest = NULL;
    FOR_EACH(arch, all) {
        const Call *call = call_for(calls, *arch);
        if (!call) continue;
        list_add(arena, &available, *arch);
        if (newest && has_same_body(newest, &call->wrapper)) continue;
        Wrapper *newer = arena_new(arena, Wrapper, 1);
        *newer = with_names_of(arena, &call->wrapper, &first->wrapper);
        newer->older = newest;
        newer->older_below = newest ? arch_number(*arch) : 0;
        newest = newer;
    }
    if (!newest) return false;
    *wrapper = *newest;
    wrapper_set_archs(wrapper, available, all);
    return true;
}
