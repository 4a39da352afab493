/* Whatever trials are read from a file, whole or damaged, can be used, and are written and read again. */
#include "cpu/compare/recording.h"
#include "cpu/compare/allocate.h"

static tp_status read_bytes(Recording *recording, const void *bytes, size_t size) {
    FILE *file = or_exit(fmemopen((void *)bytes, size, "r"));
    tp_status status = recording_read(recording, file, "input");
    fclose(file);
    return status;
}

static char *text_of(const Recording *recording) {
    char *text;
    size_t size;
    FILE *file = or_exit(open_memstream(&text, &size));
    if (!recording_write(recording, file) || fclose(file) != 0) abort();
    return text;
}

static void use(const Recording *recording) {
    Answer *answers = allocate(recording->plan.calls, sizeof *answers);
    entry_restore(&recording->entries[recording->plan.trials - 1], answers, recording->plan.calls);
    free(answers);

    Recording again;
    char *first = text_of(recording);
    if (read_bytes(&again, first, strlen(first)) != TP_OK) abort();
    char *second = text_of(&again);
    if (strcmp(first, second) != 0) abort();
    free(first);
    free(second);
    recording_free(&again);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Recording recording;
    if (read_bytes(&recording, bytes, size) != TP_OK && strncmp(tp_last_error(), "input", 5) != 0) abort();
    if (recording.plan.trials) use(&recording);
    recording_free(&recording);
    return 0;
}
