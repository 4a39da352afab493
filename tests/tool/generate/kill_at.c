/* Preloaded, it kills the program in its KILL_AT-th write or rename. That write is left half done. */
#include <dlfcn.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/types.h>

static bool is_time(void) {
    static long calls;
    const char *at = getenv("KILL_AT");
    return at && ++calls == strtol(at, NULL, 10);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved ones */
ssize_t write(int descriptor, const void *bytes, size_t size) {
    ssize_t (*real)(int, const void *, size_t) = dlsym(RTLD_NEXT, "write");
    if (!is_time()) return real(descriptor, bytes, size);
    real(descriptor, bytes, size / 2);
    return raise(SIGKILL);
}

int rename(const char *from, const char *to) {
    int (*real)(const char *, const char *) = dlsym(RTLD_NEXT, "rename");
    return is_time() ? raise(SIGKILL) : real(from, to);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
