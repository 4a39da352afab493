/* The launcher takes any command line of a compiler. What it has changed for nvcc needs no second change, and
 * gcc keeps its own arguments in their order.
 *
 * The input's first line is the command line. The rest is the file `r`, for @r and --options-file r. */
#include "compilers.h"

#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// NOLINTNEXTLINE(bugprone-reserved-identifier): ASan's name.
int __sanitizer_install_malloc_and_free_hooks(void (*)(const volatile void *, size_t),
                                              void (*)(const volatile void *));

int oldest_architecture(__attribute__((unused)) const char *nvcc) {
    return 75;
}

/* The launcher frees nothing, so its blocks are listed here and freed after each input. */
static const volatile void *blocks[1 << 20];
static size_t block_count;
static _Thread_local bool is_listing;

static void list_block(const volatile void *block, __attribute__((unused)) size_t size) {
    if (is_listing && block_count < sizeof blocks / sizeof *blocks) blocks[block_count++] = block;
}

static void unlist_block(const volatile void *block) {
    for (size_t at = is_listing ? block_count : 0; at > 0; at--) {
        if (blocks[at - 1] != block) continue;
        blocks[at - 1] = blocks[--block_count];
        return;
    }
}

static char folder[] = "/tmp/texprobe-fuzz-XXXXXX";
static int home;

static void remove_folder(void) {
    if (chdir(folder) == 0 && unlink("r") == 0) rmdir(folder);
}

int LLVMFuzzerInitialize(__attribute__((unused)) int *argc, __attribute__((unused)) char ***argv) {
    home = open(".", O_RDONLY | O_CLOEXEC);
    if (home < 0 || !mkdtemp(folder) || atexit(remove_folder) != 0) abort();
    __sanitizer_install_malloc_and_free_hooks(list_block, unlist_block);
    return 0;
}

static void check_nvcc(Words arguments, int wanted) {
    Words changes = {0}, again = {0};
    Words changed = change_for_nvcc("nvcc", arguments, wanted, &changes);
    if (changes.count) change_for_nvcc("nvcc", changed, wanted, &again);
    for (size_t at = 0; at < again.count; at++)
        if (!starts_with(again.items[at], "left one risk")) abort();
}

static void check_gcc(Words arguments) {
    Words changes = {0}, copy = {0};
    words_add_all(&copy, arguments);
    Words changed = add_header_and_library("include", "library.a", copy, &changes);
    size_t kept = 0;
    for (size_t at = 0; at < changed.count && kept < arguments.count; at++)
        kept += changed.items[at] == arguments.items[kept];
    if (kept != arguments.count) abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    if (memchr(bytes, '/', size)) return -1; /* no path may lead out of the folder */
    if (chdir(folder) != 0) abort();
    is_listing = true;
    char *rest = format("%.*s", (int)size, (const char *)bytes), *line = strsep(&rest, "\n");
    int file = open("r", O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (file < 0 || (rest && write(file, rest, strlen(rest)) < 0)) abort();
    close(file);

    Words arguments = {0};
    while (line) words_add(&arguments, strsep(&line, " "));
    /* The launcher follows no options file into another. */
    if (!rest || !strstr(rest, "-opt")) check_nvcc(arguments, size % 2 ? 90 : 0);
    check_gcc(arguments);

    is_listing = false;
    while (block_count) free((void *)blocks[--block_count]);
    if (fchdir(home) != 0) abort();
    return 0;
}
