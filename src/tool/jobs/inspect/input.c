#include "jobs/inspect/input.h"

#include "util/file.h"
#include "util/limits.h"

#include <string.h>
#include <strings.h>

#define KINDS "inspect reads CUDA source (.cu), LLVM IR (.ll) and bitcode (.bc)."

static bool has_extension(const char *path, const char *extensions) {
    const char *dot = strrchr(path_name(path), '.');
    for (const char *at = extensions; dot && at; at = strchr(at + 1, '.'))
        if (strncasecmp(at, dot, strlen(dot)) == 0 && strchr(" ", at[strlen(dot)])) return true;
    return false;
}

static const char source_extensions[] = ".cu .cuh .c .cc .cpp .cxx .h .hpp";

bool names_a_file(const char *operand) {
    if (equal(operand, "-") || has_extension(operand, source_extensions) ||
        has_extension(operand, ".ll .bc .ptx .cubin"))
        return true;
    if (strpbrk(operand, "./") && (is_file(operand) || is_directory(operand))) return true;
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

bool input_read(Arena *arena, const char *path, Input *input, Error *error) {
    bool is_source = has_extension(path, source_extensions);
    Text *contents = &input->contents;
    if (is_directory(path)) return fail(error, "%s is a directory. Name one file in it: " KINDS, path);
    if (!file_read(arena, equal(path, "-") ? "/dev/stdin" : path,
                   is_source ? LIMIT_SOURCE_BYTES : LIMIT_IR_BYTES, contents, error))
        return false;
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
    if (strlen(text) < size) return fail(error, "%s is a binary file, and not bitcode. " KINDS, path);
    if (!is_source && strstr(text, "\033["))
        return fail(error, "%s has a terminal's colour codes in it. Write it again with colour off.", path);
    if (has_extension(path, ".ptx") || (!is_source && has_line(text, ".version ")))
        return fail(error, "%s is PTX. Inspect one of its opcodes, or the file that it was made from.", path);
    bool is_ir = has_extension(path, ".ll .bc") ||
                 (!is_source && (has_line(text, "define ") || !is_ir_fragment(text)));
    input->kind = is_ir ? INPUT_IR : INPUT_SOURCE;
    return is_ir || size <= LIMIT_SOURCE_BYTES ||
           fail(error, "%s is larger than %d MiB, the limit for source. Split it.", path,
                LIMIT_SOURCE_BYTES / MEBIBYTE);
}
