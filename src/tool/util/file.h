/* Files and paths. Results live in the arena. */
#ifndef TEXPROBE_UTIL_FILE_H
#define TEXPROBE_UTIL_FILE_H

#include "util/error.h"

/* Reads a whole file, or a pipe. One of more than `limit` bytes is refused. */
bool file_read(Arena *arena, const char *path, size_t limit, Text *contents, Error *error);
/* Creates or truncates `path`. Not atomic: see file_replace. */
bool file_write(const char *path, const void *bytes, size_t size, Error *error);
/* Writes beside `path` and renames, so that a reader sees the old file or the new one. */
bool file_replace(Arena *arena, const char *path, const void *bytes, size_t size, Error *error);
/* Writes all the bytes to a descriptor. On failure errno says why. */
bool write_all(int descriptor, const void *bytes, size_t size);

bool make_directories(Arena *arena, const char *path, Error *error);
/* Removes a directory and all that it holds, without following links. */
void remove_tree(const char *path);
/* The paths that match the glob `pattern` under `directory`, sorted. `directory` is taken literally. */
Strings find_paths(Arena *arena, const char *directory, const char *pattern);

bool is_file(const char *path);
bool is_directory(const char *path);
const char *path_parent(Arena *arena, const char *path);
const char *path_name(const char *path);
/* The absolute path with links resolved, or NULL if there is nothing there. */
const char *path_resolve(Arena *arena, const char *path);

/* $XDG_CACHE_HOME, or else ~/.cache; NULL for a user who has neither. */
const char *cache_home(Arena *arena);
/* The relative path that leads to `file` from `folder`, which need not exist yet. */
const char *path_relative(Arena *arena, const char *folder, const char *file);

/* The path of something that ships with texprobe, such as "probes" or "catalog.json". */
bool data_path(Arena *arena, const char *name, const char **path, Error *error);

#endif
