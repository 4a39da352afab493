#include "emit/emit.h"

static const struct {
    const char *extension, *open, *close;
} comments[] = {
    {".h", "/*", " */"}, {".c", "/*", " */"}, {".inc", "/*", " */"},   {".hpp", "//", ""}, {".cu", "//", ""},
    {".cuh", "//", ""},  {".ptx", "//", ""},  {".ll", ";", ""},        {".jl", "#", ""},   {".py", "#", ""},
    {".pyi", "#", ""},   {".toml", "#", ""},  {".md", "<!--", " -->"},
};

Text *output_open(Outputs *outputs, const char *path_format, ...) {
    Text path = {.arena = outputs->arena};
    va_list arguments;
    va_start(arguments, path_format);
    text_add_list(&path, path_format, arguments);
    va_end(arguments);

    Text *text = arena_new(outputs->arena, Text, 1);
    text->arena = outputs->arena;
    for (size_t i = 0; i < COUNT(comments); i++)
        if (ends_with(path.bytes, comments[i].extension))
            text_add(text, "%s " OUTPUT_BANNER "%s\n", comments[i].open, comments[i].close);
    list_add(outputs->arena, &outputs->files, (OutputFile){path.bytes, text});
    return text;
}

bool emit_all(Arena *arena, const Catalog *catalog, Outputs *outputs, Error *error) {
    *outputs = (Outputs){.arena = arena};
#define OUTPUT(name)                                                                                         \
    if (!emit_##name(catalog, outputs, error)) return false;
#include "outputs.def"
#undef OUTPUT
    Strings paths = {0};
    FOR_EACH(file, outputs->files) {
        if (strings_contain(paths, file->path))
            return fail(error, "two outputs would both be %s. Rename the probe file.", file->path);
        list_add(arena, &paths, file->path);
    }
    return true;
}
