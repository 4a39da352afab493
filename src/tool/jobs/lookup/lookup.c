#include "jobs/lookup/lookup.h"

#include "catalog/json.h"
#include "jobs/doctor/removals.h"
#include "jobs/lookup/advice.h"
#include "jobs/lookup/describe.h"
#include "jobs/lookup/excerpt.h"
#include "jobs/lookup/lower.h"
#include "jobs/lookup/overload.h"
#include "ptx/template.h"
#include "survey/survey.h"

#include <string.h>

#define OTHER_CALLS                                                                                          \
    "`texprobe list PATTERN` searches by a part of a name. For other code, inspect a .cu file."

static const char *without_prefix(const char *name) {
    return starts_with(name, "tp_") ? name + strlen("tp_") : name;
}

#define refuse(status, error, ...) (error_set(error, __VA_ARGS__), status)

static WrapperSummaries summarise(Arena *arena, Wrappers wrappers) {
    WrapperSummaries summaries = {0};
    FOR_EACH(wrapper, wrappers) list_add(arena, &summaries, summarise_wrapper(arena, *wrapper));
    return summaries;
}

static FunctionAnswer describe_overloads(Arena *arena, const Catalog *catalog, Wrappers wrappers) {
    FunctionAnswer function = {.name = wrappers.items[0]->function, .wrappers = summarise(arena, wrappers)};
    for (size_t i = 0, size; i < wrappers.count; i += size) {
        size = catalog_group_size(catalog, wrappers.items[i]);
        list_add(arena, &function.signatures,
                 call_signature(arena, catalog, wrappers.items[i], wrappers.items[i] + size - 1));
    }
    return function;
}

static LookupStatus refuse_name(Arena *arena, const Catalog *catalog, const Query *query, Error *error) {
    const char *removed = explain_removed_name(arena, query->name);
    if (removed) return refuse(LOOKUP_UNKNOWN_NAME, error, "%s", removed);
    FOR_EACH(unlowered, catalog->unlowered) {
        if (has_stem(unlowered->call, query->name, '<'))
            return refuse(LOOKUP_FAILED, error, "clang could not lower %s: %s.", unlowered->call,
                          unlowered->reason);
    }
    Strings names = {0};
    FOR_EACH(wrapper, catalog->wrappers) {
        const char *name = strchr(query->name, '_') && !query->type ? wrapper->name : wrapper->function;
        if (!names.count || !equal(names.items[names.count - 1], name)) list_add(arena, &names, name);
    }
    Query nearest = {.name = nearest_name(arena, query->name, names), .type = query->type};
    if (nearest.name)
        return refuse(LOOKUP_UNKNOWN_NAME, error, "there is no %.100s. Did you mean %s?", query->name,
                      query_print(arena, &nearest));
    return refuse(LOOKUP_UNKNOWN_NAME, error, "there is no call %.100s, and no such file. " OTHER_CALLS,
                  query->name);
}

/* The longest function with which a name such as "tex2D_sparse_float4" starts; or NULL. */
static const char *find_function(const Catalog *catalog, const char *name) {
    const char *function = NULL;
    FOR_EACH(wrapper, catalog->wrappers) {
        if (has_stem(name, wrapper->function, '_') &&
            (!function || strlen(wrapper->function) > strlen(function)))
            function = wrapper->function;
    }
    return function;
}

static Wrappers of_type(Arena *arena, Wrappers wrappers, const char *name) {
    Wrappers found = {0};
    Type type;
    if (!name || !type_parse(name, &type)) return found;
    FOR_EACH(wrapper, wrappers) {
        if (type_equal((*wrapper)->element, type)) list_add(arena, &found, *wrapper);
    }
    return found;
}

static LookupStatus answer_call(Arena *arena, const Catalog *catalog, const Query *query, Answer *answer,
                                Error *error) {
    const char *name = find_function(catalog, query->name) ? query->name : without_prefix(query->name);
    const char *function = find_function(catalog, name);
    if (!function) return refuse_name(arena, catalog, query, error);
    const char *suffix = name + strlen(function);
    bool wants_sparse = has_stem(suffix, "_sparse", '_');
    if (wants_sparse) suffix += strlen("_sparse");
    const char *type = *suffix && suffix[1] ? suffix + 1 : query->type;

    Wrappers overloads = {0};
    FOR_EACH(wrapper, catalog->wrappers) {
        /* A wrapper's full name says whether it is sparse, and a call leaves that to its arguments. */
        bool fits = wrapper->is_sparse == wants_sparse || (wrapper->is_sparse && !*suffix);
        if (fits && equal(wrapper->function, function)) list_add(arena, &overloads, wrapper);
    }
    if (!overloads.count)
        return refuse(LOOKUP_FAILED, error,
                      "%s has no overload %s a residency flag. See `texprobe inspect %s`.", function,
                      wants_sparse ? "with" : "without", function);
    Wrappers typed = of_type(arena, overloads, type ? type : query->implied_type);
    if (type && !typed.count)
        return refuse(LOOKUP_UNKNOWN_TYPE, error, "there is no overload %s<%.100s>. %s", function, type,
                      advise_on_type(arena, catalog, function, type));
    if (!typed.count && overloads.count > 1) {
        *answer = (Answer){ANSWER_FUNCTION, .function = describe_overloads(arena, catalog, overloads)};
        return LOOKUP_FOUND;
    }
    Overload chosen;
    if (!choose_overload(arena, catalog, typed.count ? typed : overloads, query, &chosen, error))
        return LOOKUP_FAILED;
    *answer =
        (Answer){ANSWER_CALL, .call = describe_wrapper(arena, catalog, chosen.wrapper, chosen.case_index)};
    return LOOKUP_FOUND;
}

static Strings users_of(Arena *arena, const Catalog *catalog, const Instruction *instruction) {
    Strings names = {0};
    FOR_EACH(wrapper, catalog->wrappers) {
        bool uses = false;
        FOR_EACH(step, wrapper->steps) {
            FOR_EACH(used, step->instructions) uses |= *used == instruction;
        }
        if (uses) list_add(arena, &names, wrapper->name);
    }
    return names;
}

/* With `whole` false, also those whose name only starts with the query's. Returns whether there is any. */
static bool find_instructions(Arena *arena, const Catalog *catalog, const Query *query, bool whole,
                              Answer *answer) {
    *answer = (Answer){.kind = ANSWER_INSTRUCTIONS};
    FOR_EACH(at, catalog->instructions) {
        const char *name = query->kind == QUERY_INTRINSIC ? (*at)->intrinsic : (*at)->opcode;
        bool matches = name && (whole ? equal(name, query->name)
                                      : has_stem(name, query->name, '.') ||
                                            (ends_with(query->name, ".") && starts_with(name, query->name)));
        if (!matches || (query->has_predicate && !strchr((*at)->template, '|'))) continue;
        InstructionAnswer found = describe_instruction(arena, *at, NULL, NULL);
        found.wrappers = users_of(arena, catalog, *at);
        list_add(arena, &answer->instructions, found);
    }
    return answer->instructions.count;
}

static bool answer_instruction(Arena *arena, const Catalog *catalog, const char *arch, const Query *query,
                               const char *typed, Answer *answer, Error *error) {
    bool is_intrinsic = query->kind == QUERY_INTRINSIC;
    if (find_instructions(arena, catalog, query, true, answer)) return true;
    if (is_intrinsic && llvm_has_intrinsic(query->name))
        return lower_intrinsic(arena, query->name, arch, answer, error);
    if (find_instructions(arena, catalog, query, false, answer)) return true;
    Strings names = {0};
    FOR_EACH(at, catalog->instructions) {
        if (!is_intrinsic || (*at)->intrinsic)
            list_add(arena, &names, is_intrinsic ? (*at)->intrinsic : (*at)->opcode);
    }
    const char *nearest = nearest_name(arena, query->name, names);
    const char *advice = nearest ? format(arena, "The nearest is %s.", nearest) : OTHER_CALLS;
    if (is_intrinsic)
        return fail(error, "LLVM has no %sintrinsic %.200s. %s",
                    starts_with(query->name, "llvm.nvvm.") ? "nvvm " : "", query->name, advice);
    if (!ptx_operation(query->name))
        return fail(error, "there is no file, and no opcode that a CUDA call comes to, %.200s. %s", typed,
                    advice);
    const char *reason = why_not_wrapped(query->name);
    if (reason)
        return fail(error, "no wrapper uses %.200s, because %s. See docs/ptx-wrappers.md.", query->name,
                    reason);
    return fail(error, "no wrapper uses %.200s%s. %s", query->name,
                query->has_predicate ? " with a residency predicate" : "", advice);
}

/* Most queries name one function or one instruction, and an excerpt of the catalog with just its entries
 * answers them. A refusal or a list of prefixes depends on entries that the excerpt lacks, so then this
 * returns false, and the caller asks the whole catalog. */
static bool answer_quickly(Arena *arena, const Query *query, Answer *answer) {
    const char *word = without_prefix(query->name);
    if (query->kind == QUERY_CALL) word = copy_bytes(arena, word, strcspn(word, "_"));
    Catalog excerpt;
    Error unanswered;
    if (!catalog_excerpt(arena, word, &excerpt)) return false;
    if (query->kind == QUERY_CALL)
        return answer_call(arena, &excerpt, query, answer, &unanswered) == LOOKUP_FOUND;
    return find_instructions(arena, &excerpt, query, true, answer);
}

static bool names_a_function(const Catalog *catalog, const Query *query) {
    return query->kind == QUERY_CALL &&
           (find_function(catalog, query->name) || find_function(catalog, without_prefix(query->name)));
}

/* The first texture call in a line of code; or else, as in an asm statement, the first such opcode. */
static bool find_in_line(Arena *arena, const Catalog *catalog, const char *line, Query *query) {
    Strings parts = query_parts(arena, line);
    for (QueryKind kind = QUERY_CALL; kind <= QUERY_OPCODE; kind++) {
        FOR_EACH(part, parts) {
            Query found;
            Error unparsed;
            if (!query_parse(arena, *part, &found, &unparsed) || found.kind != kind) continue;
            if (kind == QUERY_CALL ? !names_a_function(catalog, &found) : !ptx_operation(found.name))
                continue;
            *query = found;
            return true;
        }
    }
    return false;
}

/* For anything else, a survey of the user's toolkit would take seconds and add nothing. */
static bool may_be_texture(Arena *arena, const Query *query) {
    if (query->kind == QUERY_CALL) return true;
    const char *nvvm = "llvm.nvvm.", *name = query->name;
    return ptx_operation(starts_with(name, nvvm) ? format(arena, "%s.", name + strlen(nvvm)) : name);
}

LookupStatus look_up_in_catalog(Arena *arena, const char *catalog_path, const Settings *settings,
                                const char *text, Answer *answer, Error *error) {
    Query query;
    Error unparsed;
    bool is_parsed = query_parse(arena, text, &query, &unparsed);
    if (is_parsed && ptx_operation(format(arena, "%s.", text))) query.kind = QUERY_OPCODE;
    Catalog catalog;
    if (!catalog_path && may_be_texture(arena, &query) && (settings->cuda_path || settings->clang_path)) {
        Toolchain toolchain;
        if (!toolchain_find(arena, settings, &toolchain, error) ||
            !survey(arena, &toolchain, &catalog, error))
            return LOOKUP_FAILED;
    } else if (!catalog_path && is_parsed && answer_quickly(arena, &query, answer)) {
        return LOOKUP_FOUND;
    } else if (!catalog_read(arena, catalog_path, &catalog, error)) {
        return LOOKUP_FAILED;
    }
    /* A pasted line may hold a texture call anywhere. But if it starts with one that does not parse, finding
     * a second further on would hide the mistake in the first. */
    bool is_other = query.kind == QUERY_CALL && !(query.name && names_a_function(&catalog, &query));
    if (is_other && find_in_line(arena, &catalog, text, &query)) is_parsed = true;
    if (!is_parsed)
        return refuse(is_other ? LOOKUP_UNKNOWN_NAME : LOOKUP_FAILED, error, "%s", unparsed.message);
    if (query.kind == QUERY_CALL) return answer_call(arena, &catalog, &query, answer, error);
    return answer_instruction(arena, &catalog, settings->arch, &query, text, answer, error) ? LOOKUP_FOUND
                                                                                            : LOOKUP_FAILED;
}

static bool wrapper_matches(Arena *arena, const Wrapper *wrapper, const char *pattern) {
    bool found = matches_pattern(pattern, wrapper->name) ||
                 matches_pattern(pattern, without_prefix(wrapper->name)) ||
                 matches_pattern(pattern, wrapper->function) || matches_pattern(pattern, wrapper->family) ||
                 matches_pattern(pattern, wrapper_call(arena, wrapper));
    if (wrapper->element.scalar)
        found |= matches_pattern(
            pattern, format(arena, "%s<%s>", wrapper->function, type_name(arena, wrapper->element)));
    FOR_EACH(step, wrapper->steps) {
        FOR_EACH(at, step->instructions) {
            found |= matches_pattern(pattern, (*at)->opcode) || matches_pattern(pattern, (*at)->intrinsic);
        }
    }
    return found;
}

WrapperSummaries list_wrappers(Arena *arena, const Catalog *catalog, const char *pattern) {
    Wrappers found = {0};
    FOR_EACH(wrapper, catalog->wrappers) {
        if (!pattern || wrapper_matches(arena, wrapper, pattern)) list_add(arena, &found, wrapper);
    }
    return summarise(arena, found);
}
