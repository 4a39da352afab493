/* The way from a toolkit to a catalog: discover, probe, scan. */
#ifndef TEXPROBE_SURVEY_SURVEY_H
#define TEXPROBE_SURVEY_SURVEY_H

#include "catalog/catalog.h"
#include "toolchain/clang.h"

/* Builds the catalog of the toolkit's calls and of the probe files that ship with texprobe, or takes it from
 * the cache. It lives in the arena. A call that cannot be lowered is listed in it as unlowered. */
bool survey(Arena *arena, Toolchain *toolchain, Catalog *catalog, Error *error);
/* Surveys the toolkit at `path`, unless that is a catalog or a directory that holds one. */
bool survey_or_read(Arena *arena, const char *path, Settings settings, Strings probe_files, Catalog *catalog,
                    Error *error);

#endif
