/* texprobe-compare: holds the software texture unit against a GPU, or against a recording of one, on random
 * trials. See docs/cpu.md. */
#include "answer.h"
#include "error.h"
#include "recording.h"
#include "tally.h"

#include <ctype.h>
#include <cuda_runtime_api.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { EXIT_DIFFERENT = 1, EXIT_TROUBLE = 2, EXIT_NO_GPU = 77 };
enum { MOST_NAMED = 10, MOST_THREADS = 16, DEFAULT_CALLS = 10000000, WANTED_TRIALS = 4000 };

static const char usage[] =
    "usage: texprobe-compare [--calls N] [--seed N] [--record FILE] [--show N]\n"
    "       texprobe-compare --replay FILE [--show N]\n"
    "Makes random texture and surface calls on the GPU and in the software texture unit, and compares the "
    "bits.\n\n"
    "  --calls N      at least this many; the default is 10000000\n"
    "  --seed N       repeats an earlier run; the default is a new one\n"
    "  --record FILE  saves the GPU's answers\n"
    "  --replay FILE  compares with saved answers, and needs no GPU\n"
    "  --show N       prints the first difference of N trials in full\n\n"
    "Exits with 0 if all agree, 1 if any differ, 2 after an error, and 77 if there is no GPU.\n";

typedef struct Session {
    const char *record_path, *replay_path;
    Recording recording;
    pthread_mutex_t lock; /* for all below */
    uint64_t next_trial, not_run, not_restored;
    Tally tally;
    char failure[MESSAGE_BYTES]; /* the first that ends the run */
} Session;

/* Gets the GPU's answers, from the GPU or from the recording. One GPU may refuse a texture that others take.
 */
static tp_status ask_gpu(const Session *session, const Trial *trial, Entry *entry, const Answer *cpu,
                         Answer *gpu, bool *is_restored) {
    if (session->replay_path) {
        memcpy(gpu, cpu, trial->count * sizeof *gpu);
        *is_restored = entry->count == NOT_RUN || entry_restore(entry, gpu, trial->count);
        return TP_OK;
    }
    tp_status status = answer_trial(trial, false, gpu);
    *entry = status == TP_OK ? entry_of(gpu, cpu, trial->count) : (Entry){.count = NOT_RUN};
    return status == TP_ERROR_LIMIT || status == TP_ERROR_INVALID ? TP_OK : status;
}

static void run_trial(Session *session, uint64_t number) {
    Trial trial = trial_draw(&session->recording.plan, number);
    Entry *entry = &session->recording.entries[number];
    Answer *cpu = allocate(2 * trial.count, sizeof *cpu), *gpu = cpu + trial.count;
    bool is_restored = true;
    tp_status status = answer_trial(&trial, true, cpu);
    if (status == TP_OK) status = ask_gpu(session, &trial, entry, cpu, gpu, &is_restored);

    pthread_mutex_lock(&session->lock);
    if (status != TP_OK) {
        if (!*session->failure) {
            print_trial(&trial, number);
            snprintf(session->failure, sizeof session->failure, "trial %" PRIu64 ": %s", number,
                     tp_last_error());
        }
    } else if (entry->count == NOT_RUN) {
        if (!session->not_run++ && !session->replay_path)
            printf("The GPU refuses trial %" PRIu64 ": %s\n", number, tp_last_error());
    } else if (!is_restored) {
        if (session->not_restored++ < MOST_NAMED) print_trial(&trial, number);
    } else {
        tally_add(&session->tally, &trial, number, gpu, cpu);
    }
    pthread_mutex_unlock(&session->lock);
    free(cpu);
    trial_free(&trial);
}

static void *run_trials(void *argument) {
    Session *session = argument;
    for (;;) {
        pthread_mutex_lock(&session->lock);
        uint64_t number = *session->failure ? UINT64_MAX : session->next_trial++;
        pthread_mutex_unlock(&session->lock);
        if (number >= session->recording.plan.trials) return NULL;
        run_trial(session, number);
    }
}

static tp_status run_on_all_cores(Session *session) {
    pthread_t threads[MOST_THREADS];
    cpu_set_t cores;
    int64_t wanted =
                sched_getaffinity(0, sizeof cores, &cores) ? 1 : smaller(CPU_COUNT(&cores), MOST_THREADS),
            started = 0;
    while (started + 1 < wanted && pthread_create(&threads[started], NULL, run_trials, session) == 0)
        started++;
    run_trials(session);
    while (started) pthread_join(threads[--started], NULL);
    return *session->failure ? FAIL(TP_ERROR_CUDA, "%s", session->failure) : TP_OK;
}

static tp_status read_number(const char *option, uint64_t least, uint64_t most, uint64_t *number) {
    char *end;
    errno = 0;
    *number = strtoull(optarg, &end, 10);
    if (isdigit((unsigned char)*optarg) && !*end && !errno && *number >= least && *number <= most)
        return TP_OK;
    return INVALID("%s is \"%s\". Give a whole number from %" PRIu64 " to %" PRIu64 ".", option, optarg,
                   least, most);
}

static tp_status read_arguments(int count, char **arguments, Session *session) {
    static const struct option options[] = {{"calls", required_argument, NULL, 'c'},
                                            {"seed", required_argument, NULL, 's'},
                                            {"record", required_argument, NULL, 'w'},
                                            {"replay", required_argument, NULL, 'r'},
                                            {"show", required_argument, NULL, 'v'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    Plan *plan = &session->recording.plan;
    uint64_t calls = DEFAULT_CALLS;
    bool needs_gpu = false;
    plan->seed = (uint64_t)time(NULL);
    for (int option; (option = getopt_long(count, arguments, "h", options, NULL)) != -1;) {
        needs_gpu = needs_gpu || strchr("csw", option);
        switch (option) {
        case 'c': TRY(read_number("--calls", 1, (uint64_t)MOST_TRIALS * MOST_CALLS, &calls)); break;
        case 's': TRY(read_number("--seed", 0, UINT64_MAX, &plan->seed)); break;
        case 'v': TRY(read_number("--show", 0, UINT64_MAX, &session->tally.left_to_show)); break;
        case 'w': session->record_path = optarg; break;
        case 'r': session->replay_path = optarg; break;
        case 'h': fputs(usage, stdout), exit(0);
        default: return INVALID("see --help for the options.");
        }
    }
    if (optind < count) return INVALID("\"%s\" is no option. See --help.", arguments[optind]);
    if (session->replay_path && needs_gpu)
        return INVALID("--replay takes its trials from the file. Leave out --calls, --seed and --record.");
    plan->calls = (uint64_t)clamp((int64_t)(calls / WANTED_TRIALS), 64, MOST_CALLS);
    plan->trials = (calls + plan->calls - 1) / plan->calls;
    return TP_OK;
}

static tp_status open_gpu(Recording *recording) {
    struct cudaDeviceProp properties;
    TRY(tp_device_check());
    if (cudaGetDeviceProperties(&properties, 0) != cudaSuccess)
        return FAIL(TP_ERROR_CUDA, "cannot read the GPU's name.");
    snprintf(recording->device, sizeof recording->device, "%s", properties.name);
    recording->entries = allocate(recording->plan.trials, sizeof(Entry));
    return TP_OK;
}

static tp_status compare(Session *session, bool *agree) {
    Recording *recording = &session->recording;
    const Plan *plan = &recording->plan;
    TRY(session->replay_path ? recording_read(recording, session->replay_path) : open_gpu(recording));
    printf("%s%s: seed %" PRIu64 ", %" PRIu64 " textures with %" PRIu64 " calls each\n", recording->device,
           session->replay_path ? ", as recorded" : "", plan->seed, plan->trials, plan->calls);
    TRY(run_on_all_cores(session));
    Count total = tally_print(&session->tally);
    if (session->not_run)
        printf("%" PRIu64 " trials were not run, because the GPU refuses their textures.\n",
               session->not_run);
    if (session->not_restored)
        printf("In %" PRIu64 " trials the software unit no longer gives the recorded answers.\n",
               session->not_restored);
    *agree = total.calls && !total.differences && !session->not_restored;
    return session->record_path ? recording_write(recording, session->record_path) : TP_OK;
}

int main(int count, char **arguments) {
    static Session session = {.lock = PTHREAD_MUTEX_INITIALIZER};
    bool agree = false;
    setvbuf(stdout, NULL, _IOLBF, 0);
    tp_status status = read_arguments(count, arguments, &session);
    if (status == TP_OK) status = compare(&session, &agree);
    recording_free(&session.recording);
    if (status == TP_OK) return agree ? 0 : EXIT_DIFFERENT;
    fprintf(stderr, "texprobe-compare: %s\n", tp_last_error());
    return status == TP_ERROR_NO_DEVICE ? EXIT_NO_GPU : EXIT_TROUBLE;
}
