/* The command line. Each commands/NAME.c defines command_NAME, and the build lists them in
 * commands.def. A command prints and does nothing else: its logic lives with its stage. */
#ifndef TEXPROBE_CLI_COMMAND_H
#define TEXPROBE_CLI_COMMAND_H

#include "toolchain/clang.h"

/* As for diff(1). */
typedef enum { STATUS_OK, STATUS_DIFFERENT, STATUS_TROUBLE } Status;

typedef enum {
    OPTION_OUT = 1 << 0,
    OPTION_CHECK = 1 << 1,
    OPTION_PROBE = 1 << 2,
    OPTION_CATALOG = 1 << 3,
    OPTION_JSON = 1 << 4,
    OPTION_LEVEL = 1 << 5, /* -O0 to -O3, and the compiler's flags after "--" */
    OPTION_CUDA_PATH = 1 << 6,
    OPTION_CLANG = 1 << 7,
    OPTION_ARCH = 1 << 8,
    OPTION_JOBS = 1 << 9,
    OPTION_NO_CACHE = 1 << 10,
    OPTION_QUIET = 1 << 11, /* every command takes this and the next */
    OPTION_HELP = 1 << 12,
    OPTION_ONLY = 1 << 13,
    OPTION_ALL = 1 << 14,
    OPTION_COMPILER = 1 << 15,
    OPTION_SASS = 1 << 16,
    OPTION_KERNEL = 1 << 17,
    OPTION_TEXTURES = 1 << 18,
    OPTION_BUILD = 1 << 19,
    OPTION_KEEP_GOING = 1 << 24,
    OPTIONS_TOOLCHAIN = OPTION_CUDA_PATH | OPTION_CLANG | OPTION_ARCH | OPTION_JOBS | OPTION_NO_CACHE,
} Option;

typedef struct {
    Strings operands, only, probes, flags;
    const char *out, *catalog;             /* NULL if not given */
    const char *level;                     /* "-O2"; NULL if not given */
    const char *compiler, *kernel, *build; /* NULL if not given */
    bool check, json, help, all, sass, textures, keep_going;
    Settings settings;
} Arguments;

typedef struct {
    const char *name;
    const char *operands; /* for the usage line: "OLD NEW" */
    const char *summary;  /* one line */
    const char *details;  /* a paragraph or two, then examples */
    unsigned options;
    size_t fewest_operands, most_operands;
    /* STATUS_TROUBLE goes with a message in `error`. */
    Status (*run)(Arena *arena, const Arguments *arguments, Error *error);
} Command;

#define COMMAND(name) extern const Command command_##name;
#include "commands.def"
#undef COMMAND

/* `argv` starts at the command's name. */
bool arguments_parse(Arena *arena, const Command *command, int argc, char **argv, Arguments *arguments,
                     Error *error);
void print_command_help(const Command *command);

#endif
