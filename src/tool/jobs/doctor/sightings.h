/* What the readers of a source tree have seen so far, and how they look a word up among the removals. Whether
 * a sighting is an obstacle can depend on other files, so tree.c decides that at the end. */
#ifndef TEXPROBE_DOCTOR_SIGHTINGS_H
#define TEXPROBE_DOCTOR_SIGHTINGS_H

#include "jobs/doctor/condition.h"
#include "jobs/doctor/removals.h"
#include "util/name_set.h"

typedef struct {
    const Removal *removal;
    const char *name, *file;
    unsigned line; /* 0 for a file as a whole */
} Sighting;

/* One name of one removal. */
typedef struct Entry {
    struct Entry *next; /* in its bucket */
    const Removal *removal;
    const char *name;
    const char *word; /* what is looked up: the name without its namespace */
} Entry;

enum { BUCKET_COUNT = 4096 };

typedef struct {
    Arena *arena;
    Version toolkit;
    int oldest_architecture;
    Entry *buckets[BUCKET_COUNT];

    LIST(Sighting) seen;
    bool has[NEEDS_COUNT];
    NameSet present; /* names that are no obstacle, mostly because the tree supplies them itself */

    /* The file that is being read. Lines are counted only as far as a sighting needs. */
    const char *file, *text, *counted;
    unsigned line;
} Sightings;

Sightings *sightings_new(Arena *arena, Version toolkit, int oldest_architecture);

/* The first entry for `word` after `previous`, which is NULL at first. Only what the toolkit lacks has one.
 */
const Entry *find_entry(const Sightings *sightings, Token word, const Entry *previous);

/* `file` must last as long as the arena, and `text` until the next call. */
void sightings_start_file(Sightings *sightings, const char *file, const char *text);
/* `at` points into the file's text, or is NULL for the whole file. */
void sight(Sightings *sightings, const Removal *removal, const char *name, const char *at);
void note_present(Sightings *sightings, const char *name);

#endif
