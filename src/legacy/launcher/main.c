/* texprobe-legacy: sets up the environment that launcher.h describes, runs the command, and then says what
 * was changed. Its own statuses are those of env(1). */
#include "launcher.h"
#include "words.h"

#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STATUS_OWN_FAILURE = 125, STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127 };

static const char USAGE[] =
    "Usage: texprobe-legacy [OPTIONS] COMMAND [ARGUMENT...]\n"
    "\n"
    "Runs the build of a project that was written for CUDA 11 or earlier. Each nvcc, gcc and clang that it\n"
    "starts gets texprobe/legacy.h and its library where they are needed, and architectures that the "
    "toolkit\n"
    "has dropped are raised. No file is edited. The exit status is the command's.\n"
    "\n"
    "Examples:\n"
    "  texprobe-legacy make -j8\n"
    "  texprobe-legacy cmake -B build && texprobe-legacy cmake --build build\n"
    "  texprobe-legacy --arch sm_90 pip install .\n"
    "\n"
    "Options:\n"
    "      --arch sm_NN      raise to this (default: the toolkit's oldest, with PTX for all later GPUs)\n"
    "  -q, --quiet           do not say what was changed\n"
    "  -h, --help            show this help\n"
    "      --version         show the version\n";

static _Noreturn void stop(int status, const char *message) {
    fprintf(stderr, "texprobe-legacy: %s\n", message);
    exit(status);
}

static void set_architecture(const char *name) {
    const char *digits = starts_with(name, "sm_") ? name + strlen("sm_") : "";
    size_t count = strspn(digits, "0123456789");
    if (count < 2 || count > 3 || digits[count])
        stop(STATUS_OWN_FAILURE, format("--arch %s is no architecture. Write it as in --arch sm_90.", name));
    setenv(VARIABLE_ARCH, digits, 1);
}

/* Leaves optind at the command, and gives whether to be quiet. */
static bool read_options(int argc, char **argv) {
    static const struct option options[] = {{"arch", required_argument, NULL, 'a'},
                                            {"quiet", no_argument, NULL, 'q'},
                                            {"help", no_argument, NULL, 'h'},
                                            {"version", no_argument, NULL, 'v'},
                                            {0}};
    bool is_quiet = false;
    for (int code; (code = getopt_long_only(argc, argv, "+qh", options, NULL)) != -1;) {
        switch (code) {
        case 'a': set_architecture(optarg); break;
        case 'q': is_quiet = true; break;
        case 'h': exit(fputs(USAGE, stdout) < 0);
        case 'v': exit(puts("texprobe-legacy " TEXPROBE_VERSION) < 0);
        default: stop(STATUS_OWN_FAILURE, "see `texprobe-legacy --help`.");
        }
    }
    if (optind == argc)
        stop(STATUS_OWN_FAILURE, "name the command that builds, as in `texprobe-legacy make`.");
    return is_quiet;
}

/* One of our files, by its path from this program in the build folder, or else in an installed prefix. */
static const char *find_own(const char *built, const char *installed) {
    char *folder = realpath("/proc/self/exe", NULL);
    if (!folder) stop(STATUS_OWN_FAILURE, "cannot find itself, because /proc is not mounted.");
    *strrchr(folder, '/') = '\0';
    const char *path = realpath(format("%s/%s", folder, built), NULL);
    if (!path) path = realpath(format("%s/%s", folder, installed), NULL);
    if (!path)
        stop(STATUS_OWN_FAILURE, format("%s/%s is missing. Install texprobe again.", folder, installed));
    return path;
}

/* A path by which other processes reach a file that this one has open. */
static const char *share(int descriptor) {
    if (descriptor < 0) stop(STATUS_OWN_FAILURE, format("cannot open a file: %s.", strerror(errno)));
    return format("/proc/%d/fd/%d", getpid(), descriptor);
}

static void append_to_variable(const char *name, const char *value) {
    const char *before = getenv(name);
    setenv(name, before && *before ? format("%s:%s", before, value) : value, 1);
}

static void prepare_environment(int journal) {
    setenv(VARIABLE_INCLUDE, find_own("legacy/include", BIN_TO_INCLUDE), 1);
    setenv(VARIABLE_LIBRARY, find_own("libtexprobe_legacy.a", BIN_TO_LIB "/libtexprobe_legacy.a"), 1);
    setenv(VARIABLE_JOURNAL, share(journal), 1);
    const char *preload = find_own("legacy/legacy_preload.so", BIN_TO_LIB "/texprobe/legacy_preload.so");
    /* The loader cuts its list at spaces and colons. */
    append_to_variable("LD_PRELOAD",
                       strpbrk(preload, " :") ? share(open(preload, O_RDONLY | O_CLOEXEC)) : preload);
    /* ASan would refuse to start a test of the build after another library. */
    append_to_variable("ASAN_OPTIONS", "verify_asan_link_order=0");
    /* ccache sees the arguments before they change, and must not mix these results with a plain build's. */
    const char *wanted = getenv(VARIABLE_ARCH);
    append_to_variable("CCACHE_NAMESPACE", format("texprobe-legacy%s", wanted ? wanted : ""));
}

static _Noreturn void become(char **command) {
    execvp(*command, command);
    stop(errno == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN,
         format("cannot run %s: %s.", *command, strerror(errno)));
}

/* Gives the command's wait status. A terminal's signals reach it by themselves; others are passed on. */
static int run(char **command) {
    static const int watched[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    sigset_t signals, before;
    sigemptyset(&signals);
    for (size_t index = 0; index < sizeof watched / sizeof *watched; index++)
        sigaddset(&signals, watched[index]);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, &before);
    pid_t child = fork();
    if (child < 0) stop(STATUS_OWN_FAILURE, format("cannot start a process: %s.", strerror(errno)));
    if (child == 0) {
        sigprocmask(SIG_SETMASK, &before, NULL);
        become(command);
    }
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        siginfo_t sent;
        if (sigwaitinfo(&signals, &sent) > 0 && sent.si_code == SI_USER) kill(child, sent.si_signo);
    }
    return status;
}

/* Prints each different line of the journal once. */
static void report(int journal, bool has_failed) {
    FILE *file = fdopen(journal, "r");
    Words shown = {0};
    for (char line[256]; file && fgets(line, sizeof line, file);) {
        line[strcspn(line, "\n")] = '\0';
        if (words_have_any(shown, (const char *[]){line, NULL})) continue;
        words_add(&shown, format("%s", line));
        if (strcmp(line, JOURNAL_UNCHANGED) != 0) fprintf(stderr, "texprobe-legacy: %s\n", line);
    }
    if (file) fclose(file);
    if (!shown.count)
        fputs(
            "texprobe-legacy: saw no compiler run. If one did, the build clears its environment, as SCons "
            "and\n"
            "  sudo do. Name the compilers to it as \"texprobe-legacy nvcc\" and \"texprobe-legacy g++\".\n",
            stderr);
    else if (has_failed)
        fputs("texprobe-legacy: the command failed. `texprobe doctor DIR` lists what needs an edit.\n",
              stderr);
}

static int end_as(int status) {
    if (WIFEXITED(status)) return WEXITSTATUS(status);
    sigset_t all;
    sigfillset(&all);
    signal(WTERMSIG(status), SIG_DFL);
    raise(WTERMSIG(status));
    sigprocmask(SIG_UNBLOCK, &all, NULL);
    return 128 + WTERMSIG(status);
}

int main(int argc, char **argv) {
    bool is_quiet = read_options(argc, argv);
    const char *outer_journal = getenv(VARIABLE_JOURNAL);
    if (outer_journal && getenv("LD_PRELOAD") && access(outer_journal, W_OK) == 0) become(argv + optind);

    int journal = memfd_create("journal", MFD_CLOEXEC);
    prepare_environment(journal);
    int status = run(argv + optind);
    bool has_run = !WIFEXITED(status) || WEXITSTATUS(status) < STATUS_CANNOT_RUN;
    if (!is_quiet && has_run) report(journal, WIFEXITED(status) && WEXITSTATUS(status));
    return end_as(status);
}
