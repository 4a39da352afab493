/* The changes for gcc and clang. A command that has nothing to do with CUDA must stay as it is, or a
 * configure script would find headers and functions that are not there. */
#include "compilers.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* The arguments as the compiler will see them, with each @FILE replaced. */
static Words read_response_files(Words arguments) {
    Words all = {0};
    for (size_t at = 0; at < arguments.count; at++) {
        if (*arguments.items[at] == '@')
            words_add_all(&all, words_read(arguments.items[at] + 1));
        else
            words_add(&all, arguments.items[at]);
    }
    return all;
}

/* The values of each of `options`, then the folders of each of `variables`. Both end with NULL. */
static Words find_folders(Words words, const char *const *options, const char *const *variables) {
    Words folders = {0};
    for (; *options; options++) {
        for (size_t at = 0; at < words.count; at++) {
            const char *folder = option_value(words, &at, *options, "");
            if (folder) words_add(&folders, folder);
        }
    }
    for (; *variables; variables++) {
        const char *value = getenv(*variables);
        for (char *rest = value ? format("%s", value) : NULL; rest;) words_add(&folders, strsep(&rest, ":"));
    }
    return folders;
}

static bool any_folder_has(Words folders, const char *name) {
    for (size_t at = 0; at < folders.count; at++)
        if (access(format("%s/%s", folders.items[at], name), F_OK) == 0) return true;
    return false;
}

static Words include_folders(Words words) {
    Words folders = find_folders(words, (const char *[]){"-I", "-isystem", "-idirafter", NULL},
                                 (const char *[]){"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", NULL});
    if (words_have_any(words, (const char *[]){"-nostdinc", NULL})) return folders;
    words_add(&folders, "/usr/local/include");
    words_add(&folders, "/usr/include");
    return folders;
}

static bool file_mentions(const char *path, const char *text) {
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) return false;
    struct stat status;
    size_t size = fstat(file, &status) == 0 ? (size_t)status.st_size : 0;
    void *bytes = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0) : MAP_FAILED;
    close(file);
    if (bytes == MAP_FAILED) return false;
    bool found = memmem(bytes, size, text, strlen(text)) != NULL;
    munmap(bytes, size);
    return found;
}

static bool is_source(const char *word) {
    static const char *const endings[] = {".c", ".cc", ".cpp", ".cxx", ".c++",
                                          ".C", ".cu", ".h",   ".hpp", ".cuh"};
    for (size_t index = 0; index < sizeof endings / sizeof *endings; index++)
        if (ends_with(word, endings[index])) return true;
    return false;
}

static bool has_source(Words words) {
    for (size_t at = 0; at < words.count; at++)
        if (starts_with(words.items[at], "-x") || is_source(words.items[at])) return true;
    return false;
}

/* What `nvcc -cuda` writes has the restored cudaDeviceProp in it, and must not get the fields twice. */
static bool has_restored_source(Words words) {
    for (size_t at = 0; at < words.count; at++) {
        if (option_value(words, &at, "-o", "")) continue;
        if (is_source(words.items[at]) && file_mentions(words.items[at], "tp_legacy_end")) return true;
    }
    return false;
}

/* A toolkit may come without these libraries, and our headers of their names would make __has_include say
 * that they are there. So each has a folder of its own. ../CMakeLists.txt makes the same choice. */
static void add_library_folders(const char *include, Words folders, Words *words) {
    if (any_folder_has(folders, "cufft.h"))
        words_add(words, format("-I%s/texprobe/removed/with_cufft", include));
    if (any_folder_has(folders, "nvtx3"))
        words_add(words, format("-I%s/texprobe/removed/with_nvtx", include));
}

/* Our folder goes first, to come before the toolkit's, and the prefix's goes last, to hide nothing.
 * properties.h has only macros. It is there for a file that first meets CUDA's types through another header.
 * It follows the build's own -include, since only the first can be a precompiled header.
 */
static Words add_header(const char *include, Words arguments, Words seen) {
    Words words = {0};
    words_add(&words, "-DTEXPROBE_LEGACY");
    words_add(&words, format("-I%s/texprobe/removed", include));
    add_library_folders(include, include_folders(seen), &words);
    words_add_all(&words, arguments);
    if (!has_restored_source(seen)) {
        words_add(&words, "-include");
        words_add(&words, format("%s/texprobe/legacy/properties.h", include));
    }
    words_add(&words, "-idirafter");
    words_add(&words, include);
    return words;
}

/* The word that links the CUDA runtime, or NULL. */
static const char *find_runtime(Words words) {
    for (size_t at = 0; at < words.count; at++) {
        const char *name = option_value(words, &at, "-l", "");
        if (name && (starts_with(name, "cudart") || starts_with(name, ":libcudart")))
            return format("-l%s", name);
        if (!name && starts_with(basename(words.items[at]), "libcudart")) return words.items[at];
    }
    return NULL;
}

/* A shared library may leave the CUDA runtime to its program, and then only its objects tell. */
static bool has_object_with_header(Words words) {
    for (size_t at = 0; at < words.count; at++) {
        if (option_value(words, &at, "-o", "") || *words.items[at] == '-') continue;
        if (!strstr(basename(words.items[at]), ".so") && file_mentions(words.items[at], "tp_legacy_"))
            return true;
    }
    return false;
}

/* The linker takes only what is needed from these. The runtime comes again, for our library's calls to it.
 * libstdc++ is for the launch stubs that nvcc writes, when gcc links a C program. */
static void add_library(const char *library, const char *runtime, Words *words) {
    words_add_all(words, (Words){(const char *[]){"-Wl,--push-state,--as-needed", "-Xlinker", library}, 3});
    if (runtime) words_add_all(words, (Words){(const char *[]){"-Xlinker", runtime}, 2});
    words_add_all(words,
                  (Words){(const char *[]){"-lstdc++", "-ldl", "-lpthread", "-lrt", "-Wl,--pop-state"}, 5});
}

/* CUDA 13 has no such library, and our nvToolsExt.h leads to a header that needs none. */
static Words drop_missing_nvtx(Words arguments, Words seen, Words *changes) {
    static const char *const flag[] = {"-lnvToolsExt", NULL};
    if (!words_have_any(arguments, flag)) return arguments;
    Words folders = find_folders(seen, (const char *[]){"-L", NULL}, (const char *[]){"LIBRARY_PATH", NULL});
    if (!any_folder_has(folders, "libcudart.so") || any_folder_has(folders, "libnvToolsExt.so"))
        return arguments;
    words_add(changes, "dropped -lnvToolsExt, which this toolkit neither has nor needs");
    return words_without(arguments, *flag);
}

Words add_header_and_library(const char *include, const char *library, Words arguments, Words *changes) {
    static const char *const no_link[] = {"-c", "-S", "-E", "-M", "-MM", "-r", "-Wl,-r", "-fsyntax-only",
                                          NULL};
    Words seen = read_response_files(arguments);
    if (has_source(seen) && any_folder_has(include_folders(seen), "cuda_runtime_api.h")) {
        arguments = add_header(include, arguments, seen);
        words_add(changes, "gave texprobe/legacy.h to the files that include CUDA's runtime");
    }
    const char *runtime = find_runtime(seen);
    if (!words_have_any(seen, no_link) && (runtime || has_object_with_header(seen))) {
        arguments = drop_missing_nvtx(arguments, seen, changes);
        add_library(library, runtime, &arguments);
        words_add(changes, "added libtexprobe_legacy.a and libstdc++ to the links that have CUDA code");
    }
    return arguments;
}
