/* What later toolkits took away from CUDA 11.8 and before, and what can be done about each. The rows come
 * from comparing the headers; a test compiles those that say the launcher handles them. */
#ifndef TEXPROBE_DOCTOR_REMOVALS_H
#define TEXPROBE_DOCTOR_REMOVALS_H

#include "util/text.h"

/* In the order of a report. */
typedef enum {
    REMEDY_EDIT,     /* a person must change the project */
    REMEDY_LAUNCHER, /* texprobe-legacy deals with it */
    REMEDY_NOTE,     /* it may be no obstacle, which only a person can tell */
} Remedy;

/* Where a name counts. Most are ordinary words elsewhere. */
typedef enum {
    FORM_NAME,        /* anywhere in C or C++ */
    FORM_TEMPLATE,    /* NAME< */
    FORM_MEMBER,      /* .NAME or ->NAME */
    FORM_DEVICE_CALL, /* NAME( in a file with device code */
    FORM_ARGUMENTS,   /* a call with from `fewest` to `most` arguments */
    FORM_STRING,      /* a call that has a string for argument `most`, counted from 1 */
    FORM_QUALIFIED,   /* the name is written SPACE::NAME */
    FORM_THROW_LIST,  /* ) throw(TYPE) { */
    FORM_OWN_DOUBLE,  /* the tree defines NAME(double ...) at global scope, for every toolkit and GPU */
    FORM_HEADER,      /* #include <NAME> */
    FORM_FLAG,        /* in a build file */
    FORM_OTHER,       /* found by code of its own */
} Form;

/* What the tree must have besides. */
typedef enum { NEEDS_NOTHING, NEEDS_REFERENCES, NEEDS_PROPERTIES, NEEDS_THRUST, NEEDS_COUNT } Needs;

typedef struct {
    const char *id;    /* for programs that read the JSON */
    const char *names; /* separated by spaces */
    int since;         /* the first major version of CUDA that lacks it */
    Remedy remedy;
    Form form;
    Needs needs;
    const char *advice;
    unsigned fewest, most;
} Removal;

extern const Removal removals[];
extern const size_t removal_count;

/* `id` must be that of a row. */
const Removal *removal_with_id(const char *id) __attribute__((returns_nonnull));

/* A sentence on when it went and who deals with it, then the advice. */
const char *removal_describe(Arena *arena, const Removal *removal);

/* The same about a function, type, field or header that is gone altogether, or NULL if `name` is none. */
const char *explain_removed_name(Arena *arena, const char *name);

#endif
