#include "jobs/inspect/input.h"

#include "toolchain/process.h"
#include "util/file.h"
#include "util/limits.h"

#include <fcntl.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>
#include <unistd.h>

#define KINDS                                                                                                \
    "inspect reads CUDA source (.cu), LLVM IR (.ll, .bc), PTX, cubins, fatbins, objects, libraries and "     \
    "programs."

static bool has_extension(const char *path, const char *extensions) {
    const char *dot = strrchr(path_name(path), '.');
    for (const char *at = extensions; dot && at; at = strchr(at + 1, '.'))
        if (strncasecmp(at, dot, strlen(dot)) == 0 && strchr(" ", at[strlen(dot)])) return true;
    return false;
}

static const char source_extensions[] = ".cu .cuh .c .cc .cpp .cxx .h .hpp";

bool names_a_file(const char *operand) {
    if (equal(operand, "-") || has_extension(operand, source_extensions) ||
        has_extension(operand, ".ll .bc .ptx .cubin .fatbin .o .so"))
        return true;
    if (is_file(operand) || (strpbrk(operand, "./") && is_directory(operand))) return true;
    return strchr(operand, '/') && !strpbrk(operand, "(;<");
}

static bool has_line(const char *text, const char *start) {
    for (const char *at = strstr(text, start); at; at = strstr(at + 1, start))
        if (at == text || at[-1] == '\n' || at[-1] == '\r') return true;
    return false;
}

bool is_ir_fragment(const char *text) {
    return !has_line(text, "; ModuleID") && !has_line(text, "source_filename") && !has_line(text, "target ");
}

bool is_rereadable(const char *path) {
    return is_file(path) && !starts_with(path, "/dev/") && !equal(path, "-");
}

const char *input_argument(Arena *arena, const char *path) {
    if (!is_rereadable(path)) return JOB_INPUT_PATH;
    return *path == '-' || *path == '@' ? format(arena, "./%s", path) : path;
}

/* ELF, an archive, a thin archive, or a fatbin. */
static bool is_binary(const char *bytes) {
    return starts_with(bytes, "\177ELF") || starts_with(bytes, "!<arch>\n") ||
           starts_with(bytes, "!<thin>\n") || starts_with(bytes, "\x50\xed\x55\xba");
}

static bool map_binary(const char *path, Input *input) {
    char start[16] = {0};
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return false;
    off_t size = read(descriptor, start, sizeof start - 1) > 0 && is_binary(start)
                     ? lseek(descriptor, 0, SEEK_END)
                     : 0;
    void *bytes = size > 0 ? mmap(NULL, (size_t)size, PROT_READ, MAP_PRIVATE, descriptor, 0) : MAP_FAILED;
    close(descriptor);
    if (bytes != MAP_FAILED)
        *input = (Input){INPUT_BINARY, {.bytes = bytes, .size = (size_t)size}, .is_mapped = true};
    return bytes != MAP_FAILED;
}

void input_close(Input *input) {
    if (input->is_mapped) munmap(input->contents.bytes, input->contents.size);
}

bool input_read(Arena *arena, const char *path, Input *input, Error *error) {
    bool is_source = has_extension(path, source_extensions);
    Text *contents = &input->contents;
    if (is_directory(path)) return fail(error, "%s is a directory. Name one file in it: " KINDS, path);
    *input = (Input){.kind = INPUT_BINARY};
    if (!is_source && is_rereadable(path) && map_binary(path, input)) return true;
    if (!file_read(arena, equal(path, "-") ? "/dev/stdin" : path,
                   is_source ? LIMIT_SOURCE_BYTES : LIMIT_IR_BYTES, contents, error))
        return false;
    if (!is_source && is_binary(contents->bytes)) return true;
    input->kind = INPUT_BITCODE;
    if (starts_with(contents->bytes, "BC\xc0\xde") || starts_with(contents->bytes, "\xde\xc0\x17\x0b"))
        return true;

    const char *text = skip_bom(contents->bytes);
    size_t size = contents->size - (size_t)(text - contents->bytes);
    *contents = (Text){.arena = arena, .bytes = contents->bytes + (text - contents->bytes), .size = size};
    if (strspn(text, " \t\r\n") == size) return fail(error, "%s is empty. " KINDS, path);
    if (starts_with(text, "\xff\xfe") || starts_with(text, "\xfe\xff"))
        return fail(error, "%s is saved as UTF-16, which clang and LLVM do not read. Save it as UTF-8.",
                    path);
    /* PTX that was saved from NVRTC ends in its string's zero. */
    if (strlen(text) + (has_line(text, ".version ") ? 1 : 0) < size)
        return fail(error, "%s is a binary file, and not bitcode, ELF or a fatbin. " KINDS, path);
    if (!is_source && strstr(text, "\033["))
        return fail(error, "%s has a terminal's colour codes in it. Write it again with colour off.", path);
    input->kind = INPUT_PTX;
    if (has_extension(path, ".ptx") || (!is_source && has_line(text, ".version "))) return true;
    bool is_ir = has_extension(path, ".ll .bc") ||
                 (!is_source && (has_line(text, "define ") || !is_ir_fragment(text)));
    input->kind = is_ir ? INPUT_IR : INPUT_SOURCE;
    return is_ir || size <= LIMIT_SOURCE_BYTES ||
           fail(error, "%s is larger than %d MiB, the limit for source. Split it.", path,
                LIMIT_SOURCE_BYTES / MEBIBYTE);
}
