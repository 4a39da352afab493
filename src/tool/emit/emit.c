#include "emit/emit.h"

static const struct {
    const char *extension, *open, *close;
} comments[] = {
    {".h", "/*", " */"}, {".c", "/*", " */"}, {".inc", "/*", " */"},   {".hpp", "//", ""}, {".cu", "//", ""},
    {".cuh", "//", ""},  {".ptx", "//", ""},  {".ll", ";", ""},        {".jl", "#", ""},   {".py", "#", ""},
    {".pyi", "#", ""},   {".toml", "#", ""},  {".md", "<!--", " -->"}, {".rs", "//", ""},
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

static const Output *const known[] = {
#define OUTPUT(name) &output_##name,
#include "outputs.def"
#undef OUTPUT
};

static bool is_wanted(const Output *output, Strings names) {
    if (!names.count || output == &output_catalog || strings_contain(names, output->name)) return true;
    for (size_t i = 0; i < COUNT(known); i++)
        if (known[i]->needs == output && is_wanted(known[i], names)) return true;
    return false;
}

bool outputs_choose(Arena *arena, Strings names, OutputList *chosen, Error *error) {
    Strings known_names = {0};
    *chosen = (OutputList){0};
    for (size_t i = 0; i < COUNT(known); i++) {
        list_add(arena, &known_names, known[i]->name);
        if (is_wanted(known[i], names)) list_add(arena, chosen, known[i]);
    }
    FOR_EACH(name, names) {
        if (!strings_contain(known_names, *name))
            return fail(error, "there is no output \"%s\". Give --only some of %s.", *name,
                        join(arena, known_names, ","));
    }
    return true;
}

bool outputs_cover(const Outputs *outputs, const char *path) {
    FOR_EACH(folder, outputs->folders) {
        if (starts_with(path, *folder)) return true;
    }
    return !outputs->is_partial;
}

bool emit_outputs(Arena *arena, const Catalog *catalog, OutputList chosen, Outputs *outputs, Error *error) {
    *outputs = (Outputs){.arena = arena, .is_partial = chosen.count < COUNT(known)};
    FOR_EACH(output, chosen) {
        if ((*output)->folder) list_add(arena, &outputs->folders, (*output)->folder);
        if (!(*output)->emit(catalog, outputs, error)) return false;
    }
    Strings paths = {0};
    FOR_EACH(file, outputs->files) {
        if (strings_contain(paths, file->path))
            return fail(error, "two outputs would both be %s. Rename the probe file.", file->path);
        list_add(arena, &paths, file->path);
    }
    return true;
}
