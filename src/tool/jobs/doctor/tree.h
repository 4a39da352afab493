/* `doctor DIR`: everything in a source tree that stands between it and a toolkit. It compiles nothing, so it
 * needs none of the project's dependencies, and sees every obstacle at once. Results live in the arena. */
#ifndef TEXPROBE_DOCTOR_TREE_H
#define TEXPROBE_DOCTOR_TREE_H

#include "jobs/doctor/sightings.h"
#include "toolchain/toolkit.h"

/* The sightings of one removal, in the order of their files and lines. */
typedef struct {
    const Removal *removal;
    Strings names; /* each once */
    LIST(Sighting) places;
} Obstacle;

typedef struct {
    size_t file_count; /* the source and build files that were read */
    LIST(Obstacle) obstacles;
} TreeReport;

/* `path` may also be one file. */
bool examine_tree(Arena *arena, const char *path, const Toolkit *toolkit, TreeReport *report, Error *error);

#endif
