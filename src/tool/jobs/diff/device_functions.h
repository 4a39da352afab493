/* The device functions that came, went or changed between two toolkits. */
#ifndef TEXPROBE_JOBS_DIFF_DEVICE_FUNCTIONS_H
#define TEXPROBE_JOBS_DIFF_DEVICE_FUNCTIONS_H

#include "jobs/diff/compare.h"
#include "survey/device/lowering.h"

/* A function has changed if its declaration has, or if the code of the two nvccs differs in what it does:
 * each release spells its PTX anew. Adds a change for each name, which lives in the arena. */
bool compare_device_functions(Arena *arena, DeviceLibrary *old, DeviceLibrary *new, Changes *changes,
                              Error *error);

#endif
