/* A janitor process waits on a pipe, and removes the directory when texprobe closes the pipe or dies. If the
 * janitor is killed too, the next run finds a directory that nobody holds a lock on, and removes it. */
#include "toolchain/scratch.h"

#include "util/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define PREFIX "texprobe-verify-"

/* Returns a descriptor that holds the lock; or -1 if another run has it, or the directory is not ours. */
static int lock_directory(const char *path) {
    int lock = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (lock < 0) return -1;
    struct stat status;
    if (fstat(lock, &status) == 0 && status.st_uid == geteuid() && flock(lock, LOCK_EX | LOCK_NB) == 0)
        return lock;
    close(lock);
    return -1;
}

/* An empty directory may be one that another run has made and is about to lock. */
static void remove_abandoned(Arena *arena, const char *parent) {
    Strings paths = find_paths(arena, parent, PREFIX "??????");
    FOR_EACH(path, paths) {
        int lock = find_paths(arena, *path, "*").count ? lock_directory(*path) : -1;
        if (lock < 0) continue;
        remove_tree(*path);
        close(lock);
    }
}

static void run_janitor(const char *path, const int ends[2]) {
    setsid(); /* out of reach of Ctrl-C */
    close(ends[1]);
    char byte;
    while (read(ends[0], &byte, 1) < 0 && errno == EINTR) continue;
    /* A compiler that is being killed may still create a file. */
    for (int tries = 0; tries < 10 && is_directory(path); tries++) {
        if (tries) usleep(100 * 1000);
        remove_tree(path);
    }
    _exit(0);
}

bool scratch_open(Arena *arena, Scratch *scratch, Error *error) {
    const char *setting = getenv("TMPDIR");
    const char *parent = setting && *setting ? setting : "/tmp";
    remove_abandoned(arena, parent);
    char *path = format(arena, "%s/" PREFIX "XXXXXX", parent);
    if (!mkdtemp(path))
        return fail(error, "cannot make a directory in %s: %s. Set TMPDIR to one that you can write to.",
                    parent, strerror(errno));
    *scratch = (Scratch){.path = path,
                         .old_tmpdir = setting ? format(arena, "%s", setting) : NULL,
                         .lock = lock_directory(path),
                         .lifeline = -1,
                         .janitor = -1};
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) == 0) {
        scratch->janitor = fork();
        if (scratch->janitor == 0) run_janitor(path, ends);
        close(ends[0]);
        scratch->lifeline = ends[1];
    }
    setenv("TMPDIR", path, 1);
    return true;
}

void scratch_close(Scratch *scratch) {
    remove_tree(scratch->path);
    if (scratch->lifeline >= 0) close(scratch->lifeline);
    if (scratch->janitor > 0) waitpid(scratch->janitor, NULL, 0);
    if (scratch->lock >= 0) close(scratch->lock);
    if (scratch->old_tmpdir)
        setenv("TMPDIR", scratch->old_tmpdir, 1);
    else
        unsetenv("TMPDIR");
}
