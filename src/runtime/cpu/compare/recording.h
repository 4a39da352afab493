/* A GPU's answers, in little space. The trials follow from the plan, and the software unit can compute nearly
 * every answer. So a recording holds a checksum of each trial's answers, and in full only those where the
 * unit differed. Putting those over the unit's answers must give the checksum again. The file is text:
 *
 *     texprobe-compare 2 seed 7 calls 256 on NVIDIA H100 80GB HBM3
 *     9f3a61c2 0
 *     04be77d1 1  17 3f800000 00000000 00000000 00000000
 *     end 5d02c1aa
 *
 * A trial's line has its checksum and how many answers follow, each after the number of its call. A count of
 * -1 means that the GPU could not run the trial. The last line has a checksum of the file's own numbers,
 * which tells a damaged file from a unit that has changed. */
#ifndef TEXPROBE_COMPARE_RECORDING_H
#define TEXPROBE_COMPARE_RECORDING_H

#include "trial.h"

#include <stdio.h>

enum { MOST_TRIALS = 1 << 24, MOST_CALLS = 16384, NOT_RUN = -1 };

typedef struct Difference {
    uint32_t call;
    Answer answer;
} Difference;

typedef struct Entry {
    uint32_t checksum;
    int count;
    Difference *differences;
} Entry;

/* Owns its entries, one for each trial, and their differences. */
typedef struct Recording {
    Plan plan;
    char device[256];
    Entry *entries;
} Recording;

Entry entry_of(const Answer *gpu, const Answer *cpu, size_t count);
/* Turns the unit's answers into the GPU's. False if that does not give the checksum. */
bool entry_restore(const Entry *entry, Answer *answers, size_t count);

/* Returns false if the file reports an error. */
bool recording_write(const Recording *recording, FILE *file);

/* After a failure, tp_last_error says why, with `path`, and the recording holds the trials before the fault.
 */
tp_status recording_read(Recording *recording, FILE *file, const char *path);

void recording_free(Recording *recording);

#endif
