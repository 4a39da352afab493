/* Finds clang, and says how to run it on CUDA code. Strings live in the arena. */
#ifndef TEXPROBE_TOOLCHAIN_CLANG_H
#define TEXPROBE_TOOLCHAIN_CLANG_H

#include "catalog/arch.h"
#include "toolchain/process.h"
#include "toolchain/toolkit.h"

/* What each texture call of the toolkit calls. It is built into nvcc, and clang has a header for it. */
#define TEXTURE_HANDLER "__nv_tex_surf_handler"

/* The options that every command which compiles takes. Zero means the default. */
typedef struct {
    const char *cuda_path, *clang_path;
    const char *arch; /* "sm_90" */
    size_t jobs;
    bool no_cache;
} Settings;

typedef struct {
    Toolkit toolkit;
    const char *clang;
    const char *probes; /* the folder that ships with texprobe */
    const char *arch;
    size_t jobs;
    bool use_cache;
    const char *clang_version, *clang_resources; /* NULL until clang_check */
    /* What libclang must take itself for: the program behind any script or ccache. A build of clang may keep
     * settings beside it, as conda-forge's keeps the place of the C library. */
    const char *clang_itself;
} Toolchain;

typedef enum {
    HEADERS_FULL,        /* clang's CUDA wrapper and so the whole toolkit, as in any .cu file */
    HEADERS_NO_TEXTURES, /* the same without clang's code for texture calls, which is a third of its time */
    HEADERS_LEAN,        /* only what the file includes itself, which saves half a second */
} Headers;

/* Fills in the defaults and finds the programs. It runs none, so that a cache hit costs no process. */
bool toolchain_find(Arena *arena, const Settings *settings, Toolchain *toolchain, Error *error);
/* Two of its steps, for a caller that goes on after a failure. `path` is NULL to search. */
Toolchain toolchain_defaults(const Settings *settings);
bool clang_find(Arena *arena, const char *path, Toolchain *toolchain, Error *error);
/* Asks clang for its version, and refuses one that cannot do the job. */
bool clang_check(Arena *arena, Toolchain *toolchain, Error *error);

/* The program and its flags, that read a file as CUDA device code. */
Strings clang_argv(Arena *arena, const Toolchain *toolchain, Headers headers);
/* A job with those flags that also lists the files it read. The caller adds the action and the input. */
Job clang_job(Arena *arena, const Toolchain *toolchain, Headers headers);
/* Adds the files that a finished job read. */
void clang_add_dependencies(Arena *arena, const Job *job, Strings *files);

#endif
