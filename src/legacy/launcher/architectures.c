/* nvcc takes architectures in -arch, -code and -gencode, each a name or a list of names such as sm_35 and
 * compute_35. A name is dead if its number is below all that this nvcc lists. Dead names are replaced where
 * they stand, and nvcc itself drops the repeats that result. */
#include "compilers.h"

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { VOLTA = 70 };

static const char WARP_RISK[] =
    "left one risk: from sm_70 on, code that counts on a warp's threads running "
    "together is wrong without __syncwarp(). `texprobe doctor DIR` lists likely places";

typedef enum { OPTION_ARCH, OPTION_CODE, OPTION_GENCODE, OPTION_NONE } Option;

static const char *const OPTIONS[][2] = {
    [OPTION_ARCH] = {"-arch", "--gpu-architecture"},
    [OPTION_CODE] = {"-code", "--gpu-code"},
    [OPTION_GENCODE] = {"-gencode", "--generate-code"},
};

static const char *nvcc_value(Words words, size_t *at, const char *const names[2]) {
    const char *value = option_value(words, at, names[0], "=");
    return value ? value : option_value(words, at, names[1], "=");
}

/* Which option word `*at` starts. Like option_value, it moves to the word that ends in the value. */
static Option read_option(Words words, size_t *at) {
    Option option = OPTION_ARCH;
    while (option < OPTION_NONE && !nvcc_value(words, at, OPTIONS[option])) option++;
    return option;
}

/* The digits of the next architecture's name in `text`, or NULL. */
static const char *next_number(const char *text) {
    for (; (text = strchr(text, '_')); text++)
        if (isdigit((unsigned char)text[1])) return text + 1;
    return NULL;
}

static int number_at(const char *digits) {
    return (int)strtol(digits, NULL, 10);
}

/* How many of the names in `text` have a number below `limit`. */
static int count_below(const char *text, int limit) {
    int count = 0;
    while ((text = next_number(text))) count += number_at(text) < limit;
    return count;
}

static bool may_need_change(Words words) {
    for (size_t at = 0; at < words.count; at++)
        if (strstr(words.items[at], "-abi=no") || read_option(words, &at) != OPTION_NONE) return true;
    return false;
}

/* Takes in each options file that may need a change. nvcc reads the others by its own rules. */
static Words read_options_files(Words arguments) {
    static const char *const names[] = {"-optf", "--options-file"};
    Words all = {0};
    for (size_t at = 0; at < arguments.count; at++) {
        const char *paths = nvcc_value(arguments, &at, names);
        if (!paths) words_add(&all, arguments.items[at]);
        for (char *rest = paths ? format("%s", paths) : NULL, *path; (path = strsep(&rest, ","));) {
            Words words = words_read(path);
            words_add_all(&all,
                          may_need_change(words) ? words : (Words){(const char *[]){names[0], path}, 2});
        }
    }
    return all;
}

typedef struct {
    int oldest, wanted;
    Words *changes;
    int raised_to; /* the highest so far, or 0 */
} Raise;

static const char *raise_names(Raise *raise, const char *word, int target) {
    for (const char *digits = word; (digits = next_number(digits));) {
        char *rest = NULL;
        int number = (int)strtol(digits, &rest, 10), start = (int)(digits - word);
        if (number >= raise->oldest) continue;
        words_add(raise->changes, format("raised sm_%d, which this nvcc lacks, to sm_%d", number, target));
        if (number < VOLTA && target >= VOLTA) words_add(raise->changes, WARP_RISK);
        if (target > raise->raised_to) raise->raised_to = target;
        word = format("%.*s%d%s", start, word, target, rest);
        digits = word + start;
    }
    return word;
}

/* Code may not be older than what it is compiled from, so next to a live name a dead one becomes the oldest.
 */
static int choose_target(const Raise *raise, const char *names) {
    bool has_live = count_below(names, INT32_MAX) > count_below(names, raise->oldest);
    return has_live || raise->wanted < raise->oldest ? raise->oldest : raise->wanted;
}

static Words raise_architectures(const char *nvcc, Words words, int wanted, Words *changes) {
    const char *pair = ""; /* -arch and -code belong together */
    bool has_any = false, lists_code = false, has_cuda = false;
    for (size_t at = 0; at < words.count; at++) {
        Option option = read_option(words, &at);
        has_cuda |= ends_with(words.items[at], ".cu");
        has_any |= option != OPTION_NONE;
        lists_code |= option == OPTION_CODE || option == OPTION_GENCODE;
        if (option == OPTION_ARCH || option == OPTION_CODE) pair = format("%s %s", pair, words.items[at]);
    }
    /* A build that names none gets nvcc's oldest, which has risen unseen. */
    if (!has_any && has_cuda && oldest_architecture(nvcc) >= VOLTA) words_add(changes, WARP_RISK);
    if (!has_any) return words;

    Raise raise = {.oldest = oldest_architecture(nvcc), .wanted = wanted, .changes = changes};
    for (size_t at = 0; at < words.count; at++) {
        Option option = read_option(words, &at);
        if (option == OPTION_NONE) continue;
        int target = choose_target(&raise, option == OPTION_GENCODE ? words.items[at] : pair);
        words.items[at] = raise_names(&raise, words.items[at], target);
    }
    if (!raise.raised_to) return words;

    /* Machine code runs on one generation, and PTX on all later ones. These outputs hold only one of them. */
    static const char *const single[] = {"-cubin",    "--cubin",    "-ptx", "--ptx",
                                         "-optix-ir", "--optix-ir", NULL};
    if (lists_code && !words_have_any(words, single)) {
        words_add(&words,
                  format("-gencode=arch=compute_%d,code=compute_%d", raise.raised_to, raise.raised_to));
        words_add(changes, format("added PTX for compute_%d, which later GPUs run", raise.raised_to));
    }
    return words;
}

/* It saved a register or two on the first GPUs, and changed no result. Hiding it from ptxas alone would not
 * do: nvcc stores these options beside the PTX, and the driver then refuses to compile that. */
static Words drop_abi_flag(Words arguments, Words *changes) {
    static const char *const names[] = {"-Xptxas", "--ptxas-options"};
    Words kept = {0};
    for (size_t at = 0; at < arguments.count; at++) {
        const char *value = nvcc_value(arguments, &at, names), *others = NULL;
        if (!value) words_add(&kept, arguments.items[at]);
        if (value && !strstr(value, "-abi=no")) others = value;
        for (char *rest = value && !others ? format("%s", value) : NULL, *flag;
             (flag = strsep(&rest, " ,"));) {
            if (strcmp(flag, "-abi=no") == 0)
                words_add(changes, "dropped -abi=no, which ptxas refuses");
            else if (*flag)
                others = others ? format("%s,%s", others, flag) : flag;
        }
        if (others) words_add_all(&kept, (Words){(const char *[]){names[0], others}, 2});
    }
    return kept;
}

Words change_for_nvcc(const char *nvcc, Words arguments, int wanted, Words *changes) {
    return raise_architectures(nvcc, drop_abi_flag(read_options_files(arguments), changes), wanted, changes);
}
