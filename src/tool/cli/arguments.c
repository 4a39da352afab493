#include "cli/command.h"

#include "util/limits.h"
#include "util/progress.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    Option option;
    char letter;
    const char *name, *value, *help;
} options[] = {
    {OPTION_OUT, 'o', "out", "DIR", "the directory of the generated files"},
    {OPTION_ONLY, 0, "only", "A,B", "only these outputs, such as c,cpp or llvm, and the catalog"},
    {OPTION_CHECK, 0, "check", NULL, "write nothing; name the stale files and exit 1 if there are any"},
    {OPTION_PROBE, 0, "probe", "FILE.cu", "a file of your own device functions; may be repeated"},
    {OPTION_KEEP_GOING, 'k', "keep-going", NULL,
     "leave out the functions of a probe file that cannot be wrapped"},
    {OPTION_CATALOG, 0, "catalog", "FILE",
     "a catalog.json, or its directory (default: the one that ships with texprobe)"},
    {OPTION_JSON, 0, "json", NULL, "print JSON"},
    {OPTION_LEVEL, 'O', NULL, "0|1|2|3",
     "optimise a .cu file at this level; flags after -- go to the compiler"},
    {OPTION_COMPILER, 0, "compiler", "NAME",
     "clang or nvcc (default: clang, unless it would not see what nvcc sees)"},
    {OPTION_SASS, 0, "sass", NULL, "show the machine code"},
    {OPTION_KERNEL, 0, "kernel", "PATTERN", "only the kernels and functions whose name matches"},
    {OPTION_TEXTURES, 0, "textures", NULL, "only texture and surface instructions"},
    {OPTION_BUILD, 'p', NULL, "DIR", "take each file's flags from the compile_commands.json in DIR"},
    {OPTION_ALL, 0, "all", NULL, "every device function, not only the texture calls"},
    {OPTION_CUDA_PATH, 0, "cuda-path", "DIR", "the CUDA toolkit (default: searched for)"},
    {OPTION_CLANG, 0, "clang", "PATH", "the clang to run"},
    {OPTION_ARCH, 0, "arch", "sm_NN", "the GPU to compile for (default: sm_90)"},
    {OPTION_JOBS, 'j', "jobs", "N", "run N compilers at once (default: one for each processor)"},
    {OPTION_NO_CACHE, 0, "no-cache", NULL, "neither read nor write the cache"},
    {OPTION_QUIET, 'q', "quiet", NULL, "show no progress"},
    {OPTION_HELP, 'h', "help", NULL, "show this help"},
};

enum { FIRST_CODE = 256 }; /* getopt_long returns this plus the option's row */

static bool takes(const Command *command, Option option) {
    return (command->options | OPTION_QUIET | OPTION_HELP) & option;
}

void print_command_help(const Command *command) {
    printf("Usage: texprobe %s [OPTIONS]%s%s\n\n%s\n\n%s\nOptions:\n", command->name,
           *command->operands ? " " : "", command->operands, command->summary, command->details);
    for (size_t i = 0; i < COUNT(options); i++) {
        if (!takes(command, options[i].option)) continue;
        int width = options[i].letter ? printf("  -%c%s", options[i].letter,
                                               options[i].name                     ? ", "
                                               : options[i].option == OPTION_LEVEL ? ""
                                                                                   : " ")
                                      : printf("      ");
        if (options[i].name) width += printf("--%s ", options[i].name);
        printf("%-*s%s\n", 24 - width, options[i].value ? options[i].value : "", options[i].help);
    }
}

static bool apply(Arena *arena, Option option, const char *value, Arguments *arguments, Error *error) {
    char *end;
    switch (option) {
    case OPTION_OUT: arguments->out = value; break;
    case OPTION_CHECK: arguments->check = true; break;
    case OPTION_PROBE: list_add(arena, &arguments->probes, value); break;
    case OPTION_KEEP_GOING: arguments->keep_going = true; break;
    case OPTION_CATALOG: arguments->catalog = value; break;
    case OPTION_JSON: arguments->json = true; break;
    case OPTION_CUDA_PATH: arguments->settings.cuda_path = value; break;
    case OPTION_CLANG: arguments->settings.clang_path = value; break;
    case OPTION_NO_CACHE: arguments->settings.no_cache = true; break;
    case OPTION_QUIET: progress_set_quiet(true); break;
    case OPTION_ALL: arguments->all = true; break;
    case OPTION_SASS: arguments->sass = true; break;
    case OPTION_TEXTURES: arguments->textures = true; break;
    case OPTION_KERNEL: arguments->kernel = value; break;
    case OPTION_BUILD: arguments->build = value; break;
    case OPTION_COMPILER:
        arguments->compiler = value;
        return equal(value, "clang") || equal(value, "nvcc") ||
               fail(error,
                    "--compiler %s is neither clang nor nvcc. To name the program, use --clang or "
                    "--cuda-path.",
                    value);
    case OPTION_ONLY: {
        Strings names = split(arena, value, ", ");
        FOR_EACH(name, names) list_add(arena, &arguments->only, *name);
        return names.count || fail(error, "--only names no output. Write it as in --only c,llvm.");
    }
    case OPTION_LEVEL:
        arguments->level = format(arena, "-O%s", value);
        return (*value >= '0' && *value <= '3' && !value[1]) ||
               fail(error, "-O%s is no level. Use -O0, -O1, -O2 or -O3.", value);
    case OPTION_ARCH:
        arguments->settings.arch = value;
        return arch_number(value) ||
               fail(error, "--arch %s is no architecture. Write it as in --arch sm_90.", value);
    case OPTION_JOBS:
        arguments->settings.jobs = strtoul(value, &end, 10);
        return (!*end && arguments->settings.jobs >= 1 && arguments->settings.jobs <= LIMIT_JOBS) ||
               fail(error, "-j %s is no number of jobs. Give one from 1 to %d.", value, LIMIT_JOBS);
    default: arguments->help = true;
    }
    return true;
}

bool arguments_parse(Arena *arena, const Command *command, int argc, char **argv, Arguments *arguments,
                     Error *error) {
    *arguments = (Arguments){0};
    struct option names[COUNT(options) + 1] = {0}, *next = names;
    Text letters = {.arena = arena};
    text_add(&letters, "-:"); /* operands come back in order, and getopt prints nothing */
    for (size_t i = 0; i < COUNT(options); i++) {
        if (!takes(command, options[i].option)) continue;
        if (options[i].letter) text_add(&letters, "%c%s", options[i].letter, options[i].value ? ":" : "");
        if (options[i].name)
            *next++ = (struct option){options[i].name, options[i].value != NULL, NULL, FIRST_CODE + (int)i};
    }
    /* One dash will do, as in nvcc's -arch=sm_80. */
    for (int code, at = 1; (code = getopt_long_only(argc, argv, letters.bytes, names, NULL)) != -1;
         at = optind) {
        if (code == 1) list_add(arena, &arguments->operands, (const char *)optarg);
        if (code == '?')
            return fail(error, "%s has no option %s.%s See `texprobe %s --help`.", command->name, argv[at],
                        takes(command, OPTION_LEVEL) ? " Flags for the compiler go after \"--\"." : "",
                        command->name);
        if (code == ':' || (code != 1 && optarg && !*optarg))
            return fail(error, "%s needs a value. See `texprobe %s --help`.", argv[at], command->name);
        for (size_t i = 0; i < COUNT(options); i++) {
            bool matches = code == FIRST_CODE + (int)i || code == options[i].letter;
            if (matches && !apply(arena, options[i].option, optarg ? optarg : "", arguments, error))
                return false;
        }
    }
    Strings *rest = takes(command, OPTION_LEVEL) ? &arguments->flags : &arguments->operands;
    for (int i = optind; i < argc; i++) list_add(arena, rest, (const char *)argv[i]);

    if (arguments->help) return true;
    if (arguments->operands.count < command->fewest_operands)
        return fail(error, "%s needs %s. See `texprobe %s --help`.", command->name, command->operands,
                    command->name);
    return arguments->operands.count <= command->most_operands ||
           fail(error, "%s did not expect \"%s\". See `texprobe %s --help`.", command->name,
                arguments->operands.items[command->most_operands], command->name);
}
