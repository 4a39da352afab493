/* Finds a CUDA toolkit, however it was installed. A layout that it knows costs no process; for any other it
 * asks nvcc. Strings live in the arena. */
#ifndef TEXPROBE_TOOLCHAIN_TOOLKIT_H
#define TEXPROBE_TOOLCHAIN_TOOLKIT_H

#include "util/error.h"

typedef enum {
    LAYOUT_NVIDIA,
    LAYOUT_CONDA,
    LAYOUT_DISTRIBUTION, /* spread over /usr */
    LAYOUT_WHEELS,       /* from CUDA 13 on, the wheels share nvidia/cuNN */
    LAYOUT_SPLIT_WHEELS, /* CUDA 12's have a folder each */
} ToolkitLayout;

typedef struct {
    const char *root;       /* the directory as people know it */
    const char *clang_root; /* what clang needs as its --cuda-path */
    const char *include;
    Strings more_includes;    /* header folders that nvcc knows and clang does not */
    const char *nvcc, *ptxas; /* NULL if the toolkit has none */
    const char *version;      /* "13.0" */
    ToolkitLayout layout;
    const char *found_by; /* "CUDA_HOME", "nvcc on PATH"; NULL if the caller named the directory */
} Toolkit;

typedef LIST(Toolkit) Toolkits;

/* Takes any directory that people would call the toolkit: a prefix, one of its targets, a Python environment,
 * its site-packages or one wheel's folder. If it fails for want of the compiler's part, it has set `version`.
 */
bool toolkit_open(Arena *arena, const char *directory, Toolkit *toolkit, Error *error);
/* The toolkit of any nvcc that works, wherever its parts are. */
bool toolkit_of_nvcc(Arena *arena, const char *nvcc, Toolkit *toolkit, Error *error);
/* Every usable toolkit, once each, the preferred one first. `system` is put before the fixed places such as
 * /usr/local/cuda, and is "" outside tests. */
Toolkits toolkit_search(Arena *arena, const char *system);
/* Uses `directory`, or else what CUDA_HOME or CUDA_PATH names, or else the first that the search finds, with
 * a note if there are several. */
bool toolkit_find(Arena *arena, const char *directory, Toolkit *toolkit, Error *error);
/* The same choice, without the note. It searches only if it must and `found` is empty. */
bool toolkit_choose(Arena *arena, const char *directory, Toolkits *found, Toolkit *toolkit, Error *error);

/* The shell command that adds nvcc and its headers to this toolkit, for a person to read. */
const char *toolkit_nvcc_command(Arena *arena, const Toolkit *toolkit);
/* conda, mamba or micromamba: the one that this machine has, for such a command. */
const char *conda_program(Arena *arena);
/* `word`, quoted if a shell would need that, for such a command. */
const char *shell_word(Arena *arena, const char *word);

#endif
