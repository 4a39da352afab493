/* Both of doctor's readers take any text, and each line that they report is a line of it. */
#include "jobs/doctor/readers.h"

#include <stdint.h>
#include <stdlib.h>

static void read_with(void (*reader)(Sightings *), const char *text) {
    Arena arena = {0};
    Sightings *sightings = sightings_new(&arena, (Version){.major = 13}, 75);
    sightings_start_file(sightings, "old.cu", text);
    reader(sightings);
    unsigned lines = 1;
    for (const char *at = text; *at; at++) lines += *at == '\n';
    FOR_EACH(sighting, sightings->seen) {
        if (sighting->line < 1 || sighting->line > lines || !*sighting->name) abort();
    }
    arena_free(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    char *text = strndup((const char *)bytes, size); /* not in an arena, so that ASan guards both ends */
    if (!text) abort();
    read_with(read_source, text);
    read_with(read_build_file, text);
    free(text);
    return 0;
}
