/* cuSPARSE, NPP and the toolkit's other libraries have each lost hundreds of calls, too many to list. Their
 * names have a prefix, so the reader of sources reports every use of such a name, and those that the
 * toolkit's headers still declare are struck out afterwards. */
#ifndef TEXPROBE_DOCTOR_LIBRARIES_H
#define TEXPROBE_DOCTOR_LIBRARIES_H

#include "jobs/doctor/sightings.h"

/* Whether `name` starts as the calls and types of one of these libraries do. */
bool has_library_prefix(Token name);

/* Notes each sighted name of a library as present if the library's headers in `folders` have it, and also if
 * there are no such headers: that library is then not installed, or lies elsewhere. */
void strike_out_library_names(Sightings *sightings, Strings folders);

#endif
