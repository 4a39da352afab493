/* Prints what `doctor DIR` found. */
#ifndef TEXPROBE_CLI_OBSTACLES_H
#define TEXPROBE_CLI_OBSTACLES_H

#include "jobs/doctor/tree.h"

/* Every place that needs an edit, and the first few of the rest. */
void print_obstacles(Arena *arena, const TreeReport *report, const char *toolkit_version);
/* Every place. */
void print_obstacles_as_json(Arena *arena, const TreeReport *report, const char *toolkit_version);

size_t count_places(const TreeReport *report, Remedy remedy);

#endif
