#include "recording.h"

#include "allocate.h"
#include "error.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>

/* It must rise whenever a trial is drawn or answered differently. */
enum { VERSION = 2 };

static void mix(Random *mixer, uint64_t number) {
    mixer->state = random_bits(mixer) + number;
}

static void mix_answer(Random *mixer, const Answer *answer) {
    for (int word = 0; word < 4; word++) mix(mixer, answer->words[word]);
}

static uint32_t checksum_of(const Answer *answers, size_t count) {
    Random mixer = {0};
    for (size_t i = 0; i < count; i++) mix_answer(&mixer, &answers[i]);
    return (uint32_t)random_bits(&mixer);
}

static uint32_t checksum_of_file(const Recording *recording) {
    Random mixer = {recording->plan.seed};
    mix(&mixer, recording->plan.calls);
    for (const char *letter = recording->device; *letter; letter++) mix(&mixer, (unsigned char)*letter);
    for (uint64_t trial = 0; trial < recording->plan.trials; trial++) {
        const Entry *entry = &recording->entries[trial];
        mix(&mixer, entry->checksum);
        mix(&mixer, (uint64_t)entry->count);
        for (int i = 0; i < entry->count; i++) {
            mix(&mixer, entry->differences[i].call);
            mix_answer(&mixer, &entry->differences[i].answer);
        }
    }
    return (uint32_t)random_bits(&mixer);
}

Entry entry_of(const Answer *gpu, const Answer *cpu, size_t count) {
    Entry entry = {.checksum = checksum_of(gpu, count)};
    for (size_t i = 0; i < count; i++) {
        if (memcmp(&gpu[i], &cpu[i], sizeof *gpu) == 0) continue;
        if (!entry.differences) entry.differences = allocate(count - i, sizeof(Difference));
        entry.differences[entry.count++] = (Difference){(uint32_t)i, gpu[i]};
    }
    if (entry.count)
        entry.differences = or_exit(reallocarray(entry.differences, (size_t)entry.count, sizeof(Difference)));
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

bool recording_write(const Recording *recording, FILE *file) {
    const Plan *plan = &recording->plan;
    fprintf(file, "texprobe-compare %d seed %" PRIu64 " calls %" PRIu64 " on %s\n", VERSION, plan->seed,
            plan->calls, recording->device);
    for (uint64_t i = 0; i < plan->trials; i++) write_entry(file, &recording->entries[i]);
    fprintf(file, "end %08x\n", checksum_of_file(recording));
    return !ferror(file);
}

typedef struct Reader {
    FILE *file;
    char *line;
    size_t capacity;
    uint64_t line_number;
    const char *at, *end; /* what is left of the line, without the white space that ends it */
} Reader;

/* Passes over blank lines. False at the end of the file. */
static bool next_line(Reader *reader) {
    do {
        ssize_t length = getline(&reader->line, &reader->capacity, reader->file);
        if (length < 0) return false;
        reader->line_number++;
        while (length && isspace((unsigned char)reader->line[length - 1])) reader->line[--length] = '\0';
        reader->at = reader->line, reader->end = reader->line + length;
    } while (reader->at == reader->end);
    return true;
}

static bool take_word(Reader *reader, const char *word) {
    reader->at += strspn(reader->at, " \t");
    if (strncmp(reader->at, word, strlen(word)) != 0) return false;
    reader->at += strlen(word);
    return true;
}

static bool take_number(Reader *reader, int base, uint64_t most, uint64_t *number) {
    const char *start = reader->at + strspn(reader->at, " \t");
    char *after;
    errno = 0;
    *number = strtoull(start, &after, base);
    reader->at = after;
    return isxdigit((unsigned char)*start) && after != start && !errno && *number <= most;
}

static bool take_bits(Reader *reader, uint32_t *bits) {
    uint64_t number;
    bool is_taken = take_number(reader, 16, UINT32_MAX, &number);
    *bits = (uint32_t)number;
    return is_taken;
}

/* The name is printed, so it may hold nothing that a terminal acts on. */
static bool take_device(Reader *reader, Recording *recording) {
    if (!take_word(reader, "on ") || (size_t)(reader->end - reader->at) >= sizeof recording->device)
        return false;
    for (char *to = recording->device; reader->at < reader->end; *to++ = *reader->at++)
        if (!isprint((unsigned char)*reader->at)) return false;
    return true;
}

static bool take_difference(Reader *reader, uint64_t calls, Difference *difference) {
    uint64_t call;
    if (!take_number(reader, 10, calls - 1, &call)) return false;
    difference->call = (uint32_t)call;
    for (int word = 0; word < 4; word++)
        if (!take_bits(reader, &difference->answer.words[word])) return false;
    return true;
}

/* The caller frees the differences, also after a failure. */
static bool take_entry(Reader *reader, uint64_t calls, Entry *entry) {
    uint64_t count = 0;
    if (!take_bits(reader, &entry->checksum)) return false;
    bool was_run = !take_word(reader, "-1");
    if (was_run && !take_number(reader, 10, calls, &count)) return false;
    entry->count = was_run ? (int)count : NOT_RUN;
    if (count) entry->differences = allocate(count, sizeof(Difference));
    for (uint64_t i = 0; i < count; i++)
        if (!take_difference(reader, calls, &entry->differences[i])) return false;
    return reader->at == reader->end;
}

static bool add_entry(Reader *reader, Recording *recording) {
    uint64_t count = recording->plan.trials;
    Entry entry = {0};
    if (count == MOST_TRIALS || !take_entry(reader, recording->plan.calls, &entry))
        return free(entry.differences), false;
    if ((count & (count - 1)) == 0) /* the room doubles at each power of two */
        recording->entries =
            or_exit(reallocarray(recording->entries, or_default(2 * count, 1), sizeof entry));
    recording->entries[recording->plan.trials++] = entry;
    return true;
}

static tp_status damaged(const Reader *reader, const char *path, const char *problem) {
    return INVALID("%s:%" PRIu64 ": %s, so the file is damaged. Copy or record it again.", path,
                   reader->line_number, problem);
}

static tp_status read_heading(Reader *reader, Recording *recording, const char *path) {
    Plan *plan = &recording->plan;
    uint64_t version;
    bool has_line = next_line(reader);
    if (has_line) take_word(reader, "\xEF\xBB\xBF"); /* a byte order mark */
    if (!has_line || !take_word(reader, "texprobe-compare ") ||
        !take_number(reader, 10, UINT64_MAX, &version))
        return INVALID("%s is no recording of texprobe-compare. Make one with --record.", path);
    if (version != VERSION)
        return INVALID("%s is a recording of version %" PRIu64
                       ", whose trials are not those of this program's "
                       "version %d. Record it again.",
                       path, version, VERSION);
    if (take_word(reader, "seed") && take_number(reader, 10, UINT64_MAX, &plan->seed) &&
        take_word(reader, "calls") && take_number(reader, 10, MOST_CALLS, &plan->calls) && plan->calls &&
        take_device(reader, recording))
        return TP_OK;
    return damaged(reader, path, "the heading lacks a seed, a number of calls or a GPU's name");
}

static tp_status read_lines(Reader *reader, Recording *recording, const char *path) {
    uint32_t checksum;
    TRY(read_heading(reader, recording, path));
    for (;;) {
        if (!next_line(reader)) return damaged(reader, path, "no \"end\" follows this line");
        if (take_word(reader, "end")) break;
        if (!add_entry(reader, recording)) return damaged(reader, path, "this is not the line of a trial");
    }
    if (!take_bits(reader, &checksum) || reader->at != reader->end || checksum != checksum_of_file(recording))
        return damaged(reader, path, "the checksum is not that of the lines above");
    return next_line(reader) ? damaged(reader, path, "this line comes after the end") : TP_OK;
}

tp_status recording_read(Recording *recording, FILE *file, const char *path) {
    Reader reader = {.file = file};
    *recording = (Recording){0};
    tp_status status = read_lines(&reader, recording, path);
    if (ferror(file)) status = INVALID("cannot read %s: %s.", path, strerror(errno));
    free(reader.line);
    return status;
}

void recording_free(Recording *recording) {
    for (uint64_t i = 0; recording->entries && i < recording->plan.trials; i++)
        free(recording->entries[i].differences);
    free(recording->entries);
}
