/* A reader for each kind of file. Each reads the text that sightings_start_file was given. */
#ifndef TEXPROBE_DOCTOR_READERS_H
#define TEXPROBE_DOCTOR_READERS_H

#include "jobs/doctor/sightings.h"

/* C, C++ and CUDA. */
void read_source(Sightings *sightings);

/* Makefiles, CMake, autoconf, shell and Python: whatever has comments that start with #. */
void read_build_file(Sightings *sightings);

#endif
