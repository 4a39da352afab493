/* texprobe-compare: holds the software texture unit against a GPU, or against a recording of one, on random
 * trials. See docs/cpu.md. */
#include "allocate.h"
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
#include <signal.h>
#include <stdatomic.h>
#include <time.h>

enum { EXIT_DIFFERENT = 1, EXIT_NO_GPU = 77 };
enum { BUNCH_CALLS = 1 << 18 }; /* bounds a thread's memory */
enum { MOST_NAMED = 10, MOST_THREADS = 16, DEFAULT_CALLS = 10000000 };

/* Enough trials to go through the deck. */
enum { DEFAULT_TRIALS = 60000, LEAST_CALLS = 64 };

static const char usage[] =
    "usage: texprobe-compare [--calls N] [--textures N] [--seed N] [--record FILE] [--show N]\n"
    "       texprobe-compare --replay FILE [--show N]\n"
    "Makes random texture and surface calls on the GPU and in the software texture unit, and compares the "
    "bits.\n\n"
    "  --calls N      at least this many; the default is 10000000\n"
    "  --textures N   spreads them over about this many; the default, 60000, meets every combination\n"
    "  --seed N       repeats an earlier run; the default is a new one\n"
    "  --record FILE  saves the GPU's answers\n"
    "  --replay FILE  compares with saved answers, and needs no GPU\n"
    "  --show N       prints the first difference of N trials in full\n\n"
    "Exits with 0 if all agree, 1 if any differ, 2 after an error, and 77 if there is no GPU.\n";

typedef struct Session {
    const char *record_path, *replay_path;
    Recording recording;
    Deck deck;
    pthread_mutex_t lock; /* for all below */
    uint64_t next_trial, not_run, not_restored;
    Tally tally;
    char failure[MESSAGE_BYTES]; /* the first that ends the run */
} Session;

static atomic_bool is_interrupted;

static void interrupt(int signal) {
    (void)signal;
    is_interrupted = true;
}

/* Takes the GPU's answers from the recording. Returns false if it no longer leads to them. */
static bool restore(const Entry *entry, const Trial *trial, const Answer *cpu, Outcome *gpu) {
    if (entry->count == NOT_RUN) return true;
    gpu->answers = memcpy(allocate(trial->count, sizeof *cpu), cpu, trial->count * sizeof *cpu);
    return entry_restore(entry, gpu->answers, trial->count);
}

static void judge(Session *session, const Trial *trial, uint64_t number, const Answer *cpu, Outcome *gpu) {
    Entry *entry = &session->recording.entries[number];
    bool is_restored = !session->replay_path || restore(entry, trial, cpu, gpu);
    if (!session->replay_path)
        *entry = gpu->answers ? entry_of(gpu->answers, cpu, trial->count) : (Entry){.count = NOT_RUN};

    pthread_mutex_lock(&session->lock);
    if (!gpu->answers) {
        if (!session->not_run++ && gpu->refusal)
            printf("The GPU refuses trial %" PRIu64 ": %s\n", number, gpu->refusal);
    } else if (!is_restored) {
        if (session->not_restored++ < MOST_NAMED) print_trial(trial, number);
    } else {
        tally_add(&session->tally, trial, number, gpu->answers, cpu);
    }
    pthread_mutex_unlock(&session->lock);
}

static tp_status run_bunch(Session *session, Workspace *workspace, uint64_t first, size_t count) {
    Trial trials[BUNCH] = {0};
    Outcome cpu[BUNCH] = {0}, gpu[BUNCH] = {0};
    for (size_t i = 0; i < count; i++)
        trials[i] = trial_draw(&session->recording.plan, &session->deck, first + i);
    tp_status status = answer_trials(workspace, trials, count, cpu, session->replay_path ? NULL : gpu);
    for (size_t i = 0; i < count; i++) {
        if (status == TP_OK)
            judge(session, &trials[i], first + i, cpu[i].answers, &gpu[i]);
        else if (!session->replay_path)
            session->recording.entries[first + i].count = NOT_RUN;
        free(cpu[i].answers);
        free(gpu[i].answers);
        free(gpu[i].refusal);
        trial_free(&trials[i]);
    }
    return status;
}

static void *run_trials(void *argument) {
    Session *session = argument;
    Workspace workspace = {0};
    const Plan *plan = &session->recording.plan;
    pthread_mutex_lock(&session->lock);
    while (session->next_trial < plan->trials && !*session->failure && !is_interrupted) {
        uint64_t first = session->next_trial;
        size_t count = (size_t)smaller((int64_t)(plan->trials - first),
                                       clamp(BUNCH_CALLS / (int64_t)plan->calls, 1, BUNCH));
        session->next_trial += count;
        pthread_mutex_unlock(&session->lock);
        tp_status status = run_bunch(session, &workspace, first, count);
        pthread_mutex_lock(&session->lock);
        if (status != TP_OK && !*session->failure)
            snprintf(session->failure, sizeof session->failure, "trials %" PRIu64 " to %" PRIu64 ": %s",
                     first, first + count - 1, tp_last_error());
    }
    pthread_mutex_unlock(&session->lock);
    free(workspace.bytes);
    return NULL;
}

static void run_on_all_cores(Session *session) {
    pthread_t threads[MOST_THREADS];
    cpu_set_t cores;
    int64_t wanted =
                sched_getaffinity(0, sizeof cores, &cores) ? 1 : smaller(CPU_COUNT(&cores), MOST_THREADS),
            started = 0;
    while (started + 1 < wanted && pthread_create(&threads[started], NULL, run_trials, session) == 0)
        started++;
    run_trials(session);
    while (started) pthread_join(threads[--started], NULL);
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
    static const struct option options[] = {
        {"calls", required_argument, NULL, 'c'},  {"textures", required_argument, NULL, 't'},
        {"seed", required_argument, NULL, 's'},   {"record", required_argument, NULL, 'w'},
        {"replay", required_argument, NULL, 'r'}, {"show", required_argument, NULL, 'v'},
        {"help", no_argument, NULL, 'h'},         {0}};
    Plan *plan = &session->recording.plan;
    uint64_t calls = DEFAULT_CALLS, textures = DEFAULT_TRIALS;
    bool needs_gpu = false;
    plan->seed = (uint64_t)time(NULL);
    for (int option; (option = getopt_long(count, arguments, "h", options, NULL)) != -1;) {
        needs_gpu = needs_gpu || strchr("ctsw", option);
        switch (option) {
        case 'c': TRY(read_number("--calls", 1, (uint64_t)MOST_TRIALS / 2 * MOST_CALLS, &calls)); break;
        case 't': TRY(read_number("--textures", 1, MOST_TRIALS / 2, &textures)); break;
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
        return INVALID(
            "--replay takes its trials from the file. Leave out --calls, --textures, --seed and --record.");
    plan->calls = (uint64_t)clamp((int64_t)(calls / textures), LEAST_CALLS, MOST_CALLS);
    plan->trials = (calls + plan->calls - 1) / plan->calls;
    return TP_OK;
}

static tp_status open_gpu(Recording *recording) {
    struct cudaDeviceProp properties;
    if (tp_device_check() != TP_OK || cudaGetDeviceProperties(&properties, 0) != cudaSuccess)
        return FAIL(TP_ERROR_NO_DEVICE,
                    "no GPU can be used, and `texprobe doctor` says why. Only --replay works without one.");
    if (CUDART_VERSION < 12010)
        return INVALID("CUDA 12.0 lacks some of the reductions to compare. Build this with 12.1 or later, or "
                       "use --replay.");
    snprintf(recording->device, sizeof recording->device, "%s", properties.name);
    /* Without this the pool gives its memory back at every wait. */
    cudaMemPool_t pool;
    if (cudaDeviceGetDefaultMemPool(&pool, 0) == cudaSuccess)
        cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &(uint64_t){UINT64_MAX});
    recording->entries = allocate(recording->plan.trials, sizeof(Entry));
    return TP_OK;
}

static tp_status load(Recording *recording, const char *path) {
    FILE *file = fopen(path, "r");
    if (!file) return INVALID("cannot read %s: %s.", path, strerror(errno));
    tp_status status = recording_read(recording, file, path);
    fclose(file);
    return status;
}

/* With no recording, this only finds out whether the file can be written, and leaves what it holds. */
static tp_status save(const Recording *recording, const char *path) {
    FILE *file = fopen(path, recording ? "w" : "a");
    bool is_written = file && (!recording || recording_write(recording, file));
    if (file && fclose(file) == 0 && is_written) return TP_OK;
    return INVALID("cannot write %s: %s.", path, strerror(errno));
}

/* Returns whether all agree. */
static bool print_result(const Session *session, uint64_t trials) {
    Count total = tally_print(&session->tally);
    printf("%" PRIu64 " textures met %zu of the %zu combinations of call, shape, format, filter and address "
           "mode.\n",
           trials, deck_dealt(&session->deck, trials), session->deck.count);
    if (session->not_run)
        printf("%" PRIu64 " of them were not run, because the GPU refuses them.\n", session->not_run);
    if (session->not_restored)
        printf("In %" PRIu64 " of them the software unit no longer gives the recorded answers.\n",
               session->not_restored);
    return total.calls && !total.differences && !session->not_restored;
}

static tp_status compare(Session *session, bool *agree) {
    Recording *recording = &session->recording;
    const Plan *plan = &recording->plan;
    TRY(session->replay_path ? load(recording, session->replay_path) : open_gpu(recording));
    if (session->record_path) TRY(save(NULL, session->record_path));
    printf("%s%s: seed %" PRIu64 ", %" PRIu64 " textures with %" PRIu64 " calls each\n", recording->device,
           session->replay_path ? ", as recorded" : "", plan->seed, plan->trials, plan->calls);
    session->deck = deck_shuffle(plan->seed);
    struct sigaction stop_early = {.sa_handler = interrupt, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &stop_early, NULL);
    sigaction(SIGTERM, &stop_early, NULL);
    run_on_all_cores(session);

    Recording done = *recording; /* trials begin in order, and each that began has ended */
    done.plan.trials = session->next_trial;
    *agree = print_result(session, done.plan.trials);
    if (session->record_path) TRY(save(&done, session->record_path));
    if (*session->failure) return FAIL(TP_ERROR_CUDA, "%s", session->failure);
    if (done.plan.trials == plan->trials) return TP_OK;
    return INVALID("interrupted after %" PRIu64 " of %" PRIu64 " textures.", done.plan.trials, plan->trials);
}

int main(int count, char **arguments) {
    static Session session = {.lock = PTHREAD_MUTEX_INITIALIZER};
    bool agree = false;
    setvbuf(stdout, NULL, _IOLBF, 0);
    tp_status status = read_arguments(count, arguments, &session);
    if (status == TP_OK) status = compare(&session, &agree);
    recording_free(&session.recording);
    free(session.deck.combinations);
    if (status == TP_OK) return agree ? 0 : EXIT_DIFFERENT;
    fprintf(stderr, "texprobe-compare: %s\n", tp_last_error());
    return status == TP_ERROR_NO_DEVICE ? EXIT_NO_GPU : EXIT_TROUBLE;
}
