#include "survey/nvcc_source.h"

#include "util/file.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define TYPES "typedef unsigned long long tp_handle; typedef bool tp_bool;\n"

/* nvcc splits a path at its commas and hands it to a shell, so it is given a copy of the file, and a link to
 * the folder for the headers that lie there. It is also given what clang has unasked: stdint.h, and constexpr
 * functions and lambdas on both sides. */
bool preamble_make(Arena *arena, const char *directory, const char *name, const char *path,
                   Preamble *preamble, Error *error) {
    *preamble = (Preamble){.line = TYPES};
    if (!path) return true;
    Text source = {.arena = arena};
    const char *link = format(arena, "%s/%s", directory, name),
               *folder = path_resolve(arena, path_parent(arena, path));
    text_add(&source, "#include <stdint.h>\n");
    if (!probe_file_add(&source, path, error)) return false;
    text_add(&source, TYPES);
    if (!folder || symlink(folder, link) != 0)
        return fail(error, "cannot link the folder of %s into %s: %s. Set TMPDIR to another directory.", path,
                    directory, strerror(errno));
    preamble->line = format(arena, "#include \"%s.cuh\"\n", name);
    strings_add(arena, &preamble->flags, format(arena, "-Xcompiler=-iquote%s", link),
                "--expt-relaxed-constexpr", "--extended-lambda", NULL);
    return file_write(format(arena, "%s.cuh", link), source.bytes, source.size, error);
}

const char *source_call(Arena *arena, const Wrapper *wrapper, Strings arguments) {
    Strings typed = {0};
    for (size_t i = 0; i < arguments.count; i++)
        list_add(arena, &typed,
                 parameter_to_source(arena, &wrapper->parameters.items[i], arguments.items[i]));
    const char *call = format(arena, "%s(%s)", wrapper->source_name, join(arena, typed, ", "));
    return type_may_be_enum(wrapper->result) ? format(arena, "(%s)%s", wrapper->result.scalar->c_name, call)
                                             : call;
}
