/* Runs in every process of the build, before main. See launcher.h. */
#include "compilers.h"
#include "launcher.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

/* Set for the second start of a compiler, which must go ahead. */
#define VARIABLE_CHANGED "TEXPROBE_LEGACY_CHANGED"

/* True for g++ and x86_64-linux-gnu-gcc-12, and false for cc1, gcc-ar and clang-tidy. */
static bool is_host_compiler(const char *name) {
    static const char *const compilers[] = {"gcc", "g++", "cc", "c++", "clang", "clang++", "gfortran"};
    const char *end = name + strlen(name);
    const char *version = strrchr(name, '-');
    if (version && version[1 + strspn(version + 1, "0123456789.")] == '\0') end = version;
    const char *start = end;
    while (start > name && start[-1] != '-') start--;
    for (size_t index = 0; index < sizeof compilers / sizeof *compilers; index++)
        if (strlen(compilers[index]) == (size_t)(end - start) && starts_with(start, compilers[index]))
            return true;
    return false;
}

/* One write, so that the lines of compilers that run at once stay whole. */
static void write_journal(Words changes) {
    const char *path = getenv(VARIABLE_JOURNAL), *lines = changes.count ? "" : JOURNAL_UNCHANGED "\n";
    int journal = path ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
    if (journal < 0) return; /* the launcher has ended, and this is a job that the build left running */
    for (size_t at = 0; at < changes.count; at++) lines = format("%s%s\n", lines, changes.items[at]);
    dprintf(journal, "%s", lines);
    close(journal);
}

/* By the path that it was first started with: compilers find their own files from there. */
static void start_again(const char *name, Words arguments) {
    Words argv = {0};
    words_add(&argv, name);
    words_add_all(&argv, arguments);
    setenv(VARIABLE_CHANGED, "1", 1);
    execv((const char *)getauxval(AT_EXECFN), (char **)argv.items); // NOLINT(performance-no-int-to-ptr)
    fprintf(stderr, "texprobe-legacy: cannot start %s with its new arguments: %s.\n", name, strerror(errno));
    _exit(126);
}

static Words change_arguments(const char *program, Words arguments, Words *changes) {
    const char *include = getenv(VARIABLE_INCLUDE), *library = getenv(VARIABLE_LIBRARY);
    const char *wanted = getenv(VARIABLE_ARCH);
    if (!include || !library || starts_with(arguments.items[0], "-cc1"))
        return arguments; /* clang runs itself */
    if (ends_with(program, "/nvcc"))
        return change_for_nvcc(program, arguments, wanted ? (int)strtol(wanted, NULL, 10) : 0, changes);
    return add_header_and_library(include, library, arguments, changes);
}

/* CMake 4 refuses a project that asks for a version before 3.5, as most old ones do, unless this variable is
 * set. Its version is in the name of its data folder, and the options here configure nothing. */
static void allow_old_cmake_projects(const char *program, const char *option) {
    static const char variable[] = "CMAKE_POLICY_VERSION_MINIMUM";
    static const char *const other_work[] = {"--build", "--install", "--version", "-E", "-P", NULL};
    if (getenv(variable) || words_have_any((Words){&option, 1}, other_work)) return;
    glob_t found;
    const char *data = format("%.*s../share/cmake-[4-9]*", (int)(basename(program) - program), program);
    if (glob(data, 0, NULL, &found) != 0) return;
    globfree(&found);
    setenv(variable, "3.5", 1);
    const char *change = "let CMake take projects that ask for a version before 3.5";
    write_journal((Words){&change, 1});
}

/* glibc passes the program's arguments to a constructor. */
__attribute__((constructor)) static void change_compiler(int argc, char **argv) {
    char program[PATH_MAX] = "";
    if (argc < 2 || readlink("/proc/self/exe", program, sizeof program - 1) < 0) return;
    if (ends_with(program, "/cmake")) allow_old_cmake_projects(program, argv[1]);
    if (!ends_with(program, "/nvcc") && !is_host_compiler(basename(program))) return;
    if (getenv(VARIABLE_CHANGED)) {
        unsetenv(VARIABLE_CHANGED);
        return;
    }
    Words arguments = {0}, changes = {0};
    words_add_all(&arguments, (Words){(const char **)argv + 1, (size_t)argc - 1});
    arguments = change_arguments(program, arguments, &changes);
    write_journal(changes);
    if (changes.count) start_again(argv[0], arguments);
}
