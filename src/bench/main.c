/* texprobe-bench: should I use a texture here? */
#include "measure.h"

#include <texprobe/runtime.h>

#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { EXIT_TROUBLE = 2, DEFAULT_REPEATS = 21, MAX_REPEATS = 10000 };

static const char usage[] =
    "usage: texprobe-bench [--json] [--svg FILE] [--repeats N] [PATTERN]\n"
    "\n"
    "Times textures against the alternatives on the first GPU in CUDA_VISIBLE_DEVICES.\n"
    "\n"
    "  PATTERN      run only the groups whose name contains it\n"
    "  --json       print JSON instead of a table\n"
    "  --svg FILE   also draw a chart\n"
    "  --repeats N  take the median of N launches (21)\n";

static int trouble(const char *message) {
    fprintf(stderr, "texprobe-bench: %s\n", message);
    return EXIT_TROUBLE;
}

/* Replaces a file in one step. A device or a pipe is written in place. */
static bool write_chart(const char *path, const Report *report) {
    struct stat existing;
    bool in_place = stat(path, &existing) == 0 && !S_ISREG(existing.st_mode);
    char draft[PATH_MAX + 32];
    snprintf(draft, sizeof draft, "%s.%ld.tmp", path, (long)getpid());
    FILE *out = in_place ? fopen(path, "w") : fopen(draft, "wx");
    if (!out) return false;
    print_svg(out, report);
    bool complete = !ferror(out);
    if (fclose(out) == 0 && complete && (in_place || rename(draft, path) == 0)) return true;
    int cause = errno;
    if (!in_place) unlink(draft);
    errno = cause;
    return false;
}

int main(int argc, char **argv) {
    static const struct option options[] = {{"json", no_argument, NULL, 'j'},
                                            {"svg", required_argument, NULL, 's'},
                                            {"repeats", required_argument, NULL, 'r'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    bool json = false;
    const char *chart = NULL;
    long repeats = DEFAULT_REPEATS;
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        char *end;
        switch (option) {
        case 'j': json = true; break;
        case 's': chart = optarg; break;
        case 'r':
            repeats = strtol(optarg, &end, 10);
            if (*end || repeats < 1 || repeats > MAX_REPEATS)
                return trouble("--repeats takes a number from 1 to 10000.");
            break;
        case 'h': fputs(usage, stdout); return EXIT_SUCCESS;
        default: return trouble("see --help.");
        }
    }
    if (argc - optind > 1)
        return trouble("there is more than one pattern. Put quotes round one that has spaces.");

    static Report report;
    if (!measure(optind < argc ? argv[optind] : "", (int)repeats, &report)) return trouble(tp_last_error());
    (json ? print_json : print_table)(stdout, &report);
    if (fflush(stdout) != 0) return trouble("cannot write the results to standard output.");
    if (chart && !write_chart(chart, &report)) {
        fprintf(stderr, "texprobe-bench: cannot write the file after --svg: %s. Choose another path.\n",
                strerror(errno));
        return EXIT_TROUBLE;
    }
    return EXIT_SUCCESS;
}
