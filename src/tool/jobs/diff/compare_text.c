/* Changes as lines for people, and as JSON. */
#include "jobs/diff/compare.h"

#include "util/json.h"

static const char *const subject_names[SUBJECT_COUNT] = {"function",  "elements", "enum",
                                                         "unlowered", "headers",  "device_function"};

enum { MOST_HEADERS = 40 }; /* on a line; the JSON has them all */

static void add_subject(Text *text, const Change *change) {
    const char *names = join(text->arena, change->names, ", ");
    const char *elements = join(text->arena, change->elements, ", ");
    if (change->subject == SUBJECT_HEADERS)
        text_add(text, "headers %s", join_few(text->arena, change->names, MOST_HEADERS));
    else if (change->subject == SUBJECT_DEVICE_FUNCTION)
        text_add(text, "%s", join_few(text->arena, change->calls, 1));
    else if (change->subject == SUBJECT_ENUM)
        text_add(text, "enum %s", names);
    else if (change->subject == SUBJECT_UNLOWERED)
        text_add(text, "calls that clang cannot lower: %s", names);
    else if (change->subject == SUBJECT_ELEMENTS)
        text_add(text, "%s for %zu functions: %s", elements, change->names.count, names);
    else if (change->is_every_element && change->elements.count > 1)
        text_add(text, "%s for all %zu types", names, change->elements.count);
    else
        text_add(text, "%s%s%s", names, *elements ? " for " : "", elements);
}

/* A property's text may vary with the element type, as an opcode does. The line shows its first form. */
static void add_details(Text *text, const Change *change) {
    Strings shown = {0};
    FOR_EACH(detail, change->details) {
        const Difference *difference = &detail->difference;
        if (strings_contain(shown, difference->property)) continue;
        text_add(text, "%s %s", shown.count ? ";" : ":", difference->property);
        if (detail->evidence)
            text_add(text, ": %s", detail->evidence);
        else
            text_add(text, " %s -> %s", difference->old, difference->new);
        list_add(text->arena, &shown, difference->property);
        size_t forms = 0;
        FOR_EACH(other, change->details) forms += equal(other->difference.property, difference->property);
        if (forms > 1) text_add(text, " (1 of %zu forms)", forms);
    }
}

const char *change_text(Arena *arena, const Change *change) {
    Text text = {.arena = arena};
    text_add(&text, "%-9s", change_kind_names[change->kind]);
    add_subject(&text, change);
    add_details(&text, change);
    return replace_all(arena, text.bytes, "\n", " ");
}

static json_t *detail_to_json(const Detail *detail) {
    const Difference *difference = &detail->difference;
    return json_pack("{ss ss ss so ss*}", "aspect", difference->property, "old", difference->old, "new",
                     difference->new, "wrappers", strings_to_json(detail->wrappers), "evidence",
                     detail->evidence);
}

static json_t *change_to_json(const Change *change) {
    json_t *details = json_array();
    FOR_EACH(detail, change->details) json_array_append_new(details, detail_to_json(detail));
    return json_pack("{ss ss so so so so* so}", "kind", change_kind_names[change->kind], "subject",
                     subject_names[change->subject], "names", strings_to_json(change->names), "elements",
                     strings_to_json(change->elements), "wrappers", strings_to_json(change->wrappers),
                     "calls", change->calls.count ? strings_to_json(change->calls) : NULL, "details",
                     details);
}

static json_t *provenance_to_json(const Catalog *catalog) {
    return json_pack("{ss? ss?}", "toolkit", catalog->provenance.toolkit, "clang", catalog->provenance.clang);
}

json_t *changes_to_json(Changes changes, const Catalog *old, const Catalog *new) {
    json_t *array = json_array();
    FOR_EACH(change, changes) json_array_append_new(array, change_to_json(change));
    return json_pack("{si so so so}", "format", 1, "old", provenance_to_json(old), "new",
                     provenance_to_json(new), "changes", array);
}
