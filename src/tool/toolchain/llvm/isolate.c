#include "toolchain/llvm/isolate.h"

#include "toolchain/process.h"
#include "util/file.h"

#include <errno.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static void limit_child(pid_t parent, double timeout) {
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent) _exit(1);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
#ifndef __SANITIZE_ADDRESS__ /* which reserves terabytes */
    rlim_t half = (rlim_t)sysconf(_SC_PHYS_PAGES) * (rlim_t)sysconf(_SC_PAGESIZE) / 2;
    setrlimit(RLIMIT_DATA, &(struct rlimit){half, half});
#endif
    (void)signal(SIGALRM, SIG_DFL);
    alarm(timeout < INT32_MAX ? (unsigned)timeout + 1 : 0);
}

static Text contents_of(Arena *arena, int descriptor) {
    off_t size = descriptor < 0 ? 0 : lseek(descriptor, 0, SEEK_END);
    Text text = {.arena = arena, .bytes = arena_new(arena, char, size > 0 ? (size_t)size + 1 : 1)};
    ssize_t got = size > 0 ? pread(descriptor, text.bytes, (size_t)size, 0) : 0;
    text.size = got > 0 ? (size_t)got : 0;
    if (descriptor >= 0) close(descriptor);
    return text;
}

static bool explain(int status, Text said, double timeout, Error *error) {
    if (WIFEXITED(status) && WEXITSTATUS(status) == 0) return true;
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
        return fail(error, "LLVM did not finish in %g s (TEXPROBE_TIMEOUT allows it longer)", timeout);
    while (said.size && strchr("\n.", said.bytes[said.size - 1])) said.bytes[--said.size] = '\0';
    static const char signature[] = "texprobe: "; /* complain will add it again */
    if (starts_with(said.bytes, signature)) said.bytes += strlen(signature);
    if (WIFEXITED(status) && said.size) return fail(error, "%.2000s", said.bytes);
    return fail(error, "LLVM crashed (%s)%s%.*s",
                WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "no message", said.size ? ": " : "",
                (int)strcspn(said.bytes, "\n"), said.bytes);
}

bool run_isolated(Arena *arena, Task *task, const void *argument, void *result, size_t size, Error *error) {
    double timeout;
    memset(result, 0, size);
    if (!read_timeout(&timeout, error)) return false;
    Arena *shared = arena_share(arena);
    void *shared_result = arena_alloc(shared, 1, size);
    /* A file in memory, so that the parent has no pipe to drain while it waits. */
    int errors = memfd_create("errors", MFD_CLOEXEC);
    pid_t parent = getpid(), child = errors >= 0 ? fork() : -1;
    int cause = errno, status = 0;
    if (child == 0) {
        limit_child(parent, timeout);
        dup2(errors, STDOUT_FILENO);
        dup2(errors, STDERR_FILENO);
        if (task(shared, argument, shared_result, error)) _exit(0);
        write_all(errors, error->message, strlen(error->message));
        _exit(1);
    }
    while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
    memcpy(result, shared_result, size);
    Text said = contents_of(arena, errors);
    return child > 0 ? explain(status, said, timeout, error)
                     : fail(error, "no process could start (%s)", strerror(cause));
}
