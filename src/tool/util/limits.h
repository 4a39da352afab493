/* What texprobe refuses to go past. docs/limits.md lists these for users. */
#ifndef TEXPROBE_UTIL_LIMITS_H
#define TEXPROBE_UTIL_LIMITS_H

enum {
    MEBIBYTE = 1024 * 1024,
    LIMIT_SOURCE_BYTES = 64 * MEBIBYTE,
    LIMIT_IR_BYTES = 512 * MEBIBYTE, /* also what a compiler may print, and a cache entry */
    LIMIT_CATALOG_BYTES = 64 * MEBIBYTE,
    LIMIT_JSON_DEPTH = 64,
    LIMIT_PROBE_FILES = 64,
    LIMIT_WRAPPERS = 20000,
    LIMIT_JOBS = 256,
    LIMIT_RUN_SECONDS = 600, /* for each run of a compiler, unless TEXPROBE_TIMEOUT gives another */
};

#endif
