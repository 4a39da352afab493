#include "cli/command.h"

#include "util/progress.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const Command *const commands[] = {
#define COMMAND(name) &command_##name,
#include "commands.def"
#undef COMMAND
};

static void print_help(FILE *stream) {
    (void)fputs("Usage: texprobe COMMAND [OPTIONS]\n\n"
                "Finds what CUDA's texture and surface calls compile to, and writes wrappers for "
                "them.\n\nCommands:\n",
                stream);
    for (size_t i = 0; i < COUNT(commands); i++)
        (void)fprintf(stream, "  %-10s%s\n", commands[i]->name, commands[i]->summary);
    (void)fputs(
        "\n`texprobe COMMAND --help` gives options and examples, and `texprobe --version` the version.\n"
        "Exit status: 0 all is well, 1 a difference was found, 2 trouble.\n",
        stream);
}

static Status run(Arena *arena, int argc, char **argv, Error *error) {
    bool wants_help = equal(argv[1], "--help") || equal(argv[1], "-h") || equal(argv[1], "help");
    if (wants_help && argc == 2) {
        print_help(stdout);
        return STATUS_OK;
    }
    if (equal(argv[1], "--version")) {
        puts("texprobe " TEXPROBE_VERSION);
        return STATUS_OK;
    }
    const char *name = argv[wants_help ? 2 : 1];
    for (size_t i = 0; i < COUNT(commands); i++) {
        if (!equal(commands[i]->name, name)) continue;
        Arguments arguments = {.help = true};
        if (!wants_help && !arguments_parse(arena, commands[i], argc - 1, argv + 1, &arguments, error))
            return STATUS_TROUBLE;
        if (!arguments.help) return commands[i]->run(arena, &arguments, error);
        print_command_help(commands[i]);
        return STATUS_OK;
    }
    error_set(error, "there is no command \"%s\". `texprobe --help` lists them.", name);
    return STATUS_TROUBLE;
}

int main(int argc, char **argv) {
    if (argc < 2) {
        print_help(stderr);
        return STATUS_TROUBLE;
    }
    /* A file that is opened later must not become a standard stream that the caller had closed. */
    for (int stream = 0; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0) (void)open("/dev/null", O_RDONLY);
    (void)signal(SIGXFSZ, SIG_IGN); /* so that a write past a size limit fails like any other */
    (void)signal(SIGCHLD, SIG_DFL); /* a parent that ignores it would hide the compilers' statuses */

    Arena arena = {0};
    Error error = {0};
    Status status = run(&arena, argc, argv, &error);
    progress_clear();
    if (status != STATUS_TROUBLE && (fflush(stdout) != 0 || ferror(stdout))) {
        error_set(&error, "cannot write the result: %s.", strerror(errno));
        status = STATUS_TROUBLE;
    }
    for (size_t size = strlen(error.message); size && error.message[size - 1] == '\n';)
        error.message[--size] = '\0';
    if (status == STATUS_TROUBLE) complain("%s", error.message);
    arena_free(&arena);
    return (int)status;
}
