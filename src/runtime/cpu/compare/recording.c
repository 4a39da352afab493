#include "recording.h"

#include "error.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* It must rise whenever trial.c or arguments.c draw anything differently. */
#define HEADING "texprobe-compare 1 seed %" PRIu64 " trials %" PRIu64 " calls %" PRIu64 " on "

static uint32_t checksum_of(const Answer *answers, size_t count) {
    Random mixer = {0};
    for (size_t i = 0; i < count; i++)
        for (int word = 0; word < 4; word++) mixer.state = random_bits(&mixer) + answers[i].words[word];
    return (uint32_t)random_bits(&mixer);
}

Entry entry_of(const Answer *gpu, const Answer *cpu, size_t count) {
    Entry entry = {.checksum = checksum_of(gpu, count)};
    for (size_t i = 0; i < count; i++) {
        if (memcmp(&gpu[i], &cpu[i], sizeof *gpu) == 0) continue;
        if (!entry.differences) entry.differences = allocate(count - i, sizeof(Difference));
        entry.differences[entry.count++] = (Difference){(uint32_t)i, gpu[i]};
    }
    return entry;
}

bool entry_restore(const Entry *entry, Answer *answers, size_t count) {
    for (int i = 0; i < entry->count; i++) answers[entry->differences[i].call] = entry->differences[i].answer;
    return checksum_of(answers, count) == entry->checksum;
}

static void write_entry(FILE *file, const Entry *entry) {
    fprintf(file, "%08x %d", entry->checksum, entry->count);
    for (int i = 0; i < entry->count; i++) {
        const uint32_t *words = entry->differences[i].answer.words;
        fprintf(file, "  %u %08x %08x %08x %08x", entry->differences[i].call, words[0], words[1], words[2],
                words[3]);
    }
    fputc('\n', file);
}

tp_status recording_write(const Recording *recording, const char *path) {
    const Plan *plan = &recording->plan;
    FILE *file = fopen(path, "w");
    if (!file) return INVALID("cannot write %s: %s.", path, strerror(errno));
    fprintf(file, HEADING "%s\n", plan->seed, plan->trials, plan->calls, recording->device);
    for (uint64_t i = 0; i < plan->trials; i++) write_entry(file, &recording->entries[i]);
    bool has_failed = ferror(file);
    return fclose(file) != 0 || has_failed ? INVALID("cannot write %s: %s.", path, strerror(errno)) : TP_OK;
}

/* NOLINTBEGIN(bugprone-unchecked-string-to-number-conversion): each number is checked against its range */
static bool read_entry(FILE *file, uint64_t calls, Entry *entry) {
    if (fscanf(file, "%8x %5d", &entry->checksum, &entry->count) != 2 || entry->count < NOT_RUN ||
        entry->count > (int)calls)
        return false;
    if (entry->count > 0) entry->differences = allocate((size_t)entry->count, sizeof(Difference));
    for (int i = 0; i < entry->count; i++) {
        Difference *difference = &entry->differences[i];
        uint32_t *words = difference->answer.words;
        if (fscanf(file, "%5u %8x %8x %8x %8x", &difference->call, &words[0], &words[1], &words[2],
                   &words[3]) != 5 ||
            difference->call >= calls)
            return false;
    }
    return true;
}

static tp_status read_file(Recording *recording, FILE *file, const char *path) {
    Plan *plan = &recording->plan;
    if (fscanf(file, "%*[\xEF\xBB\xBF]") == EOF || /* a byte order mark */
        fscanf(file, HEADING "%255[ -~]", &plan->seed, &plan->trials, &plan->calls, recording->device) != 4 ||
        !plan->trials || plan->trials > MOST_TRIALS || !plan->calls || plan->calls > MOST_CALLS)
        return INVALID("%s is no recording of this version of texprobe-compare. Make one with --record.",
                       path);
    recording->entries = allocate(plan->trials, sizeof(Entry));
    for (uint64_t i = 0; i < plan->trials; i++)
        if (!read_entry(file, plan->calls, &recording->entries[i]))
            return INVALID("%s:%" PRIu64 ": the line is missing or damaged. Record the file again.", path,
                           i + 2);
    return TP_OK;
}
/* NOLINTEND(bugprone-unchecked-string-to-number-conversion) */

tp_status recording_read(Recording *recording, const char *path) {
    FILE *file = fopen(path, "r");
    if (!file) return INVALID("cannot read %s: %s.", path, strerror(errno));
    tp_status status = read_file(recording, file, path);
    fclose(file);
    return status;
}

void recording_free(Recording *recording) {
    for (uint64_t i = 0; recording->entries && i < recording->plan.trials; i++)
        free(recording->entries[i].differences);
    free(recording->entries);
}
