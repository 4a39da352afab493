/* What differs between two catalogs, gathered so that one changed function is one change and not one for each
 * element type. The provenance is ignored. Results live in the arena, and point into the catalogs. */
#ifndef TEXPROBE_JOBS_DIFF_COMPARE_H
#define TEXPROBE_JOBS_DIFF_COMPARE_H

#include "jobs/diff/properties.h"

#include <jansson.h>

typedef enum { CHANGE_REMOVED, CHANGE_ADDED, CHANGE_CHANGED, CHANGE_KIND_COUNT } ChangeKind;

typedef enum {
    SUBJECT_FUNCTION, /* some or all of the element types of one function */
    SUBJECT_ELEMENTS, /* the same element types of several functions */
    SUBJECT_ENUM,
    SUBJECT_UNLOWERED, /* calls that have no wrapper, because clang cannot lower them */
    SUBJECT_HEADERS,
    SUBJECT_DEVICE_FUNCTION, /* some or all of the overloads of a function that is no texture call */
    SUBJECT_COUNT,
} Subject;

/* The same difference in one or more wrappers. */
typedef struct {
    Difference difference;
    Strings wrappers;
    const char *evidence; /* in words, for a change in a device function's code; else NULL */
} Detail;

typedef struct {
    ChangeKind kind;
    Subject subject;
    Strings
        names; /* of functions, as "tex2D" or "tex2D (sparse)"; or of the enum, the calls or the headers */
    Strings elements;
    bool is_every_element;
    Strings wrappers;
    Strings calls;        /* the overloads, for SUBJECT_DEVICE_FUNCTION */
    LIST(Detail) details; /* for CHANGE_CHANGED */
} Change;

typedef LIST(Change) Changes;

extern const char *const change_kind_names[CHANGE_KIND_COUNT];

Changes catalog_compare(Arena *arena, const Catalog *old, const Catalog *new);

/* One line, without its end. */
const char *change_text(Arena *arena, const Change *change);
/* As docs/upgrading.md describes it. The caller owns the reference. */
json_t *changes_to_json(Changes changes, const Catalog *old, const Catalog *new);

#endif
