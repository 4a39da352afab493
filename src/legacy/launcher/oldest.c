/* Asks nvcc which architectures it has, so that the launcher keeps no list of its own. */
#include "compilers.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

int oldest_architecture(const char *nvcc) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) return 0;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t child = 0;
    char *argv[] = {(char *)nvcc, "--list-gpu-arch", NULL}, *environment[] = {NULL};
    int failure = posix_spawn(&child, nvcc, &actions, NULL, argv, environment);
    close(ends[1]);

    int oldest = 0;
    FILE *list = fdopen(ends[0], "r");
    for (char line[64]; list && fgets(line, sizeof line, list);) {
        int number = starts_with(line, "compute_") ? (int)strtol(line + strlen("compute_"), NULL, 10) : 0;
        if (number && (!oldest || number < oldest)) oldest = number;
    }
    if (list) fclose(list);
    if (!failure) waitpid(child, NULL, 0);
    return oldest;
}
