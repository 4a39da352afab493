/* The jobs of one run share a process group, led by a guard process that does nothing but wait on a pipe.
 * When texprobe closes the pipe, or dies, the guard kills the group. That holds even for SIGKILL, which no
 * signal handler could see. */
#include "toolchain/process.h"

#include "util/file.h"
#include "util/limits.h"
#include "util/progress.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { STREAMS = 3 }; /* descriptors 1, 2 and 3 of each job */

typedef struct {
    Job *job; /* NULL while the slot is free */
    pid_t process;
    double deadline;
    struct pollfd *streams;
} Slot;

typedef struct {
    pid_t group;
    int lifeline;
} Guard;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

bool read_timeout(double *seconds, Error *error) {
    const char *setting = getenv("TEXPROBE_TIMEOUT");
    *seconds = LIMIT_RUN_SECONDS;
    if (!setting || !*setting) return true;
    char *end;
    *seconds = strtod(setting, &end);
    return (!*end && *seconds > 0) ||
           fail(error, "TEXPROBE_TIMEOUT is \"%s\". Give a number of seconds, or unset it.", setting);
}

static bool start_guard(Guard *guard, Error *error) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) return fail(error, "cannot open a pipe: %s.", strerror(errno));
    pid_t process = fork();
    if (process == 0) {
        setpgid(0, 0);
        close(ends[1]);
        char byte;
        while (read(ends[0], &byte, 1) < 0 && errno == EINTR) continue;
        kill(-getpid(), SIGKILL);
        _exit(0);
    }
    if (process < 0) {
        error_set(error, "cannot start a process: %s. Close other programs, or lower -j.", strerror(errno));
        close(ends[1]);
    }
    close(ends[0]);
    *guard = (Guard){process, ends[1]};
    if (process > 0) setpgid(process, process);
    return process > 0;
}

static bool start_job(Slot *slot, Job *job, pid_t group, Error *error) {
    /* A file in memory, unlike a pipe, needs no feeding while the job runs. */
    int given[1 + STREAMS] = {memfd_create("input", MFD_CLOEXEC), -1, -1, -1};
    bool ready = given[0] >= 0 && write_all(given[0], job->input.bytes, job->input.size) &&
                 lseek(given[0], 0, SEEK_SET) == 0;
    for (int i = 0; ready && i < STREAMS; i++) {
        int ends[2];
        ready = pipe2(ends, O_CLOEXEC) == 0;
        if (!ready) break;
        slot->streams[i].fd = ends[0];
        given[1 + i] = ends[1];
    }
    int cause = errno;
    if (ready) {
        posix_spawn_file_actions_t actions;
        posix_spawnattr_t attributes;
        posix_spawn_file_actions_init(&actions);
        for (int i = 0; i <= STREAMS; i++) posix_spawn_file_actions_adddup2(&actions, given[i], i);
        posix_spawnattr_init(&attributes);
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
        posix_spawnattr_setpgroup(&attributes, group);
        cause = posix_spawn(&slot->process, job->argv.items[0], &actions, &attributes,
                            (char *const *)job->argv.items, environ);
        ready = cause == 0;
        posix_spawnattr_destroy(&attributes);
        posix_spawn_file_actions_destroy(&actions);
    }
    for (int i = 0; i <= STREAMS; i++)
        if (given[i] >= 0) close(given[i]);
    if (ready) slot->job = job;
    return ready || fail(error, "cannot run %s: %s. `texprobe doctor` checks the toolchain.",
                         job->argv.items[0], strerror(cause));
}

static void close_stream(struct pollfd *stream) {
    if (stream->fd >= 0) close(stream->fd);
    stream->fd = -1;
}

static bool is_drained(const Slot *slot) {
    return slot->streams[0].fd < 0 && slot->streams[1].fd < 0 && slot->streams[2].fd < 0;
}

/* Takes what the job has written, and frees the slot if the job has ended. */
static bool tend_job(Slot *slot, double timeout, Error *error) {
    Job *job = slot->job;
    const char *program = job->argv.items[0];
    Text *texts[STREAMS] = {&job->output, &job->errors, &job->side};
    for (int i = 0; i < STREAMS; i++) {
        if (slot->streams[i].fd < 0 || !slot->streams[i].revents) continue;
        char block[65536];
        ssize_t got = read(slot->streams[i].fd, block, sizeof block);
        if (got > 0) text_add_bytes(texts[i], block, (size_t)got);
        if (got == 0 || (got < 0 && errno != EINTR)) close_stream(&slot->streams[i]);
        if (texts[i]->size > LIMIT_IR_BYTES)
            return fail(error, "%s wrote more than %d MiB, the limit. Split the input.", program,
                        LIMIT_IR_BYTES / MEBIBYTE);
    }
    int status;
    if (is_drained(slot) && waitpid(slot->process, &status, WNOHANG) == slot->process) {
        slot->job = NULL;
        job->status = WEXITSTATUS(status);
        return !WIFSIGNALED(status) || job->may_crash ||
               fail(error,
                    "%s crashed (%s). If memory ran out, lower -j; else try another build of it.\n%.2000s",
                    program, strsignal(WTERMSIG(status)), text_string(&job->errors));
    }
    return now() < slot->deadline ||
           fail(error, "%s did not finish in %g s and was stopped. Set TEXPROBE_TIMEOUT to allow it longer.",
                program, timeout);
}

bool run_jobs(Arena *arena, Job *jobs, size_t count, size_t at_once, const char *activity, Error *error) {
    double timeout;
    Guard guard;
    if (!read_timeout(&timeout, error) || !start_guard(&guard, error)) return false;
    if (at_once > count) at_once = count;
    Slot *slots = arena_new(arena, Slot, at_once);
    struct pollfd *streams = arena_new(arena, struct pollfd, at_once * STREAMS);
    for (size_t i = 0; i < at_once * STREAMS; i++) streams[i] = (struct pollfd){.fd = -1, .events = POLLIN};
    for (size_t i = 0; i < at_once; i++) slots[i].streams = &streams[i * STREAMS];
    for (size_t i = 0; i < count; i++)
        jobs[i].output = jobs[i].errors = jobs[i].side = (Text){.arena = arena};

    bool ok = true;
    for (size_t started = 0, finished = 0; ok && finished < count;) {
        int wait_ms = 100;
        for (Slot *slot = slots; ok && slot < slots + at_once; slot++) {
            if (!slot->job && started < count) {
                if (activity) progress_show("%s (%zu of %zu)", activity, started + 1, count);
                slot->deadline = now() + timeout;
                ok = start_job(slot, &jobs[started++], guard.group, error);
            }
            if (slot->job && is_drained(slot)) wait_ms = 1; /* it is about to exit */
        }
        if (ok && poll(streams, at_once * STREAMS, wait_ms) < 0) continue;
        for (Slot *slot = slots; ok && slot < slots + at_once; slot++) {
            if (!slot->job) continue;
            ok = tend_job(slot, timeout, error);
            finished += !slot->job;
        }
    }

    kill(-guard.group, SIGKILL);
    close(guard.lifeline);
    while (waitpid(-guard.group, NULL, 0) > 0) continue;
    for (size_t i = 0; i < at_once * STREAMS; i++) close_stream(&streams[i]);
    return ok;
}

static bool can_run(const char *path) {
    return is_file(path) && access(path, X_OK) == 0;
}

const char *find_program(Arena *arena, const char *name) {
    if (strchr(name, '/')) return can_run(name) ? name : NULL;
    const char *search = getenv("PATH");
    Strings folders = split(arena, search ? search : "", ":");
    FOR_EACH(folder, folders) {
        const char *path = format(arena, "%s/%s", *folder, name);
        if (can_run(path)) return path;
    }
    return NULL;
}
