#include "jobs/doctor/sightings.h"

/* Every name in the tree comes through here, so it reads three letters and not all. */
static size_t bucket_of(const char *word, size_t size) {
    const unsigned char *letters = (const unsigned char *)word;
    return (((size * 31 + letters[0]) * 31 + letters[size / 2]) * 31 + letters[size - 1]) % BUCKET_COUNT;
}

static void add_entry(Sightings *sightings, const Removal *removal, const char *name) {
    const char *word = removal->form == FORM_QUALIFIED ? strrchr(name, ':') + 1 : name;
    Entry *entry = arena_new(sightings->arena, Entry, 1),
          **bucket = &sightings->buckets[bucket_of(word, strlen(word))];
    *entry = (Entry){*bucket, removal, name, word};
    *bucket = entry;
}

Sightings *sightings_new(Arena *arena, Version toolkit, int oldest_architecture) {
    Sightings *sightings = arena_new(arena, Sightings, 1);
    sightings->arena = arena;
    sightings->toolkit = toolkit;
    sightings->oldest_architecture = oldest_architecture;
    sightings->has[NEEDS_NOTHING] = true;
    for (const Removal *removal = removals; removal < removals + removal_count; removal++) {
        if (removal->since > toolkit.major) continue;
        Strings names = split(arena, removal->names, " ");
        FOR_EACH(name, names) add_entry(sightings, removal, *name);
    }
    return sightings;
}

const Entry *find_entry(const Sightings *sightings, Token word, const Entry *previous) {
    if (!word.size) return NULL;
    const Entry *entry = previous ? previous->next : sightings->buckets[bucket_of(word.start, word.size)];
    while (entry && !token_is(word, entry->word)) entry = entry->next;
    return entry;
}

void sightings_start_file(Sightings *sightings, const char *file, const char *text) {
    sightings->file = file;
    sightings->text = sightings->counted = text;
    sightings->line = 1;
}

static unsigned line_of(Sightings *sightings, const char *at) {
    for (; sightings->counted < at; sightings->counted++) sightings->line += *sightings->counted == '\n';
    for (; sightings->counted > at; sightings->counted--) sightings->line -= sightings->counted[-1] == '\n';
    return sightings->line;
}

void sight(Sightings *sightings, const Removal *removal, const char *name, const char *at) {
    if (removal->since > sightings->toolkit.major) return;
    sightings->has[NEEDS_REFERENCES] |= removal->form == FORM_TEMPLATE;
    list_add(sightings->arena, &sightings->seen,
             (Sighting){removal, name, sightings->file, at ? line_of(sightings, at) : 0});
}

void note_present(Sightings *sightings, const char *name) {
    name_set_add(sightings->arena, &sightings->present, name);
}
