/* Build files come in many languages, so they are read as lines of words, whatever the quotes. That also
 * finds the references in the CUDA that a Python file holds in a string. */
#include "jobs/doctor/readers.h"

#include <ctype.h>
#include <stdlib.h>

#define SEPARATORS " \t\r\"',;()[]{}$\\"

static void check_architecture(Sightings *sightings, long number, const char *at) {
    if (number >= 10 && number < sightings->oldest_architecture)
        sight(sightings, removal_with_id("architecture"), format(sightings->arena, "sm_%ld", number), at);
}

/* `line` is a copy of the text at `at`, without its comment. */
static void read_architectures(Sightings *sightings, const char *line, const char *at) {
    static const char *const prefixes[] = {"sm_", "compute_"};
    for (size_t index = 0; index < COUNT(prefixes); index++) {
        for (const char *found = line; (found = strstr(found, prefixes[index])); found++) {
            char *end = NULL;
            long number = strtol(found + strlen(prefixes[index]), &end, 10);
            if ((found == line || !isalnum((unsigned char)found[-1])) && *end != '_')
                check_architecture(sightings, number, at);
        }
    }
    const char *list = strstr(line, "CUDA_ARCHITECTURES");
    while (list && (list = strpbrk(list, "0123456789)")) && *list != ')') {
        char *end = NULL;
        check_architecture(sightings, strtol(list, &end, 10), at);
        list = end;
    }
}

static void read_words(Sightings *sightings, const char *line, const char *at) {
    for (const char *word = line; *(word += strspn(word, SEPARATORS "<"));) {
        size_t size = strcspn(word, SEPARATORS "<");
        /* nvcc takes --std as well as -std. */
        Token token = starts_with(word, "--") ? (Token){.start = word + 1, .size = (unsigned)size - 1}
                                              : (Token){.start = word, .size = (unsigned)size};
        word += size;
        const Entry *entry = find_entry(sightings, token, NULL);
        if (!entry) continue;
        Form form = entry->removal->form;
        if (form == FORM_FLAG || (form == FORM_TEMPLATE && *word == '<'))
            sight(sightings, entry->removal, entry->name, at);
    }
}

static bool tests_for_cuda_12(const char *line) {
    const char *test = strstr(line, "GREATER") ? strstr(line, "GREATER") : strstr(line, "LESS");
    const char *number = test ? strpbrk(test, "0123456789") : NULL;
    return number && strtol(number, NULL, 10) == 12 && strstr(line, "CUDA") && strstr(line, "VERSION");
}

/* A comment starts with # at the start of a word. Make's $# and CMake's "a#b" start none. */
static size_t size_without_comment(const char *line, size_t size) {
    for (size_t at = 0; at < size; at++)
        if (line[at] == '#' && (at == 0 || isspace((unsigned char)line[at - 1]))) return at;
    return size;
}

void read_build_file(Sightings *sightings) {
    Arena scratch = {0};
    for (const char *at = sightings->text; *at;) {
        size_t size = strcspn(at, "\n");
        const char *line =
            copy_bytes(&scratch, at, starts_with(at, "dnl ") ? 0 : size_without_comment(at, size));
        read_architectures(sightings, line, at);
        read_words(sightings, line, at);
        if (tests_for_cuda_12(line))
            sight(sightings, removal_with_id("build-guard"), "a test of the version", at);
        at += size + (at[size] != '\0');
    }
    arena_free(&scratch);
}
