#include "judge.h"

#include <math.h>
#include <string.h>

void trial_set_up(Trial *trial, const Setup *setup) {
    trial->setup = *setup;
    if (!meaning_stores(&trial->meaning)) return;
    unsigned char *texels = arena_alloc(trial->arena, image_level_bytes(&setup->image, 0), 1);
    image_fill(&setup->image, (Texel){0}, setup->image.size, texels);
    trial->first_texels = texels;
}

unsigned char *trial_first_texels(const Trial *trial) {
    if (!trial->first_texels) return NULL;
    return (unsigned char *)copy_bytes(trial->arena, trial->first_texels,
                                       image_level_bytes(&trial->setup.image, 0));
}

static const char *print_channels(Arena *arena, const double *channels, int count) {
    Text text = {.arena = arena};
    for (int i = 0; i < count; i++) text_add(&text, "%s%.10g", i ? " " : "", channels[i]);
    return text_string(&text);
}

static const char *print_bytes(Arena *arena, Format type, const unsigned char *bytes) {
    double channels[4] = {0};
    for (int i = 0; i < type.channels; i++) channels[i] = channel_read(type, bytes, i);
    return print_channels(arena, channels, type.channels);
}

/* Names the texel that a wrong result came from, where values are distinct enough to tell. */
static const char *print_source(Arena *arena, const Image *image, double value) {
    for (int level = 0; image->format.bits == 32 && value != 0 && level < image->levels; level++) {
        int width = image_size(image, level, 0), height = image_size(image, level, 1);
        for (int i = 0; i < width * height * image_size(image, level, 2); i++) {
            Texel texel = {level, {i % width, i / width % height, i / width / height}};
            if (image_value(image, texel, 0) == value)
                return format(arena, " (texel %d, %d, %d of level %d)", texel.at[0], texel.at[1], texel.at[2],
                              level);
        }
    }
    return "";
}

static const char *check_result(const Trial *trial, const Point *point, const Call *call) {
    Arena *arena = trial->arena;
    Format type = trial->meaning.value;
    Expected expected = formula_result(&trial->meaning, &trial->setup, point);
    const Slot *residency = call_residency(trial->function, call);
    if (trial->meaning.is_sparse && (!residency || residency->bytes[0] != expected.is_resident))
        return format(arena, "does not report that the tile is %s",
                      expected.is_resident ? "resident" : "unmapped");
    for (int i = 0; i < type.channels; i++) {
        if (fabs(channel_read(type, call->result.bytes, i) - expected.channels[i]) <= expected.tolerance)
            continue;
        return format(arena, "returns %s%s, and the formula %s%s",
                      print_bytes(arena, type, call->result.bytes),
                      print_source(arena, &trial->setup.image, channel_read(type, call->result.bytes, 0)),
                      print_channels(arena, expected.channels, type.channels),
                      print_source(arena, &trial->setup.image, expected.channels[0]));
    }
    return NULL;
}

static const char *check_texels(const Trial *trial, const unsigned char *texels) {
    const Image *image = &trial->setup.image;
    unsigned char *expected = trial_first_texels(trial);
    for (int i = 0; i < POINTS; i++) formula_store(&trial->meaning, image, &trial->points[i], expected);
    size_t size = format_bytes(image->format);
    for (size_t at = 0; at < image_level_bytes(image, 0); at += size) {
        if (memcmp(texels + at, expected + at, size) == 0) continue;
        int number = (int)(at / size), row = number / image->size[0];
        return format(trial->arena, "leaves %s in texel %d, %d, %d, and the formula %s",
                      print_bytes(trial->arena, image->format, texels + at), number % image->size[0],
                      row % image->size[1], row / image->size[1],
                      print_bytes(trial->arena, image->format, expected + at));
    }
    return NULL;
}

/* Returns NULL, or the first way in which the outcome departs from the formula. */
static const char *check_formula(const Trial *trial, const Outcome *outcome) {
    bool stores = meaning_stores(&trial->meaning);
    for (int i = 0; i < POINTS; i++) {
        const Call *call = &outcome->calls[i];
        if (call->result_bytes != (stores ? 0 : format_bytes(trial->meaning.value)))
            return "is not called, or returns a value of another size";
        const char *problem = stores ? NULL : check_result(trial, &trial->points[i], call);
        if (problem)
            return format(trial->arena, "%s, at %s", problem,
                          point_print(trial->arena, trial->function, &trial->points[i]));
    }
    return stores ? check_texels(trial, outcome->texels) : NULL;
}

static bool has_same_bits(const Trial *trial, const Outcome *a, const Outcome *b) {
    for (int i = 0; i < POINTS; i++) {
        const Slot *resident = call_residency(trial->function, &a->calls[i]);
        if (memcmp(&a->calls[i].result, &b->calls[i].result, sizeof(Slot)) != 0 ||
            a->calls[i].result_bytes != b->calls[i].result_bytes ||
            (resident && memcmp(resident, call_residency(trial->function, &b->calls[i]), sizeof(Slot)) != 0))
            return false;
    }
    return !meaning_stores(&trial->meaning) ||
           memcmp(a->texels, b->texels, image_level_bytes(&trial->setup.image, 0)) == 0;
}

Verdict judge(const Trial *trial, const Outcome *wrapper, const Outcome *other, bool is_builtin,
              const char **reason) {
    *reason = check_formula(trial, wrapper);
    if (*reason) return VERDICT_FAILED;
    if (!other || has_same_bits(trial, wrapper, other)) return VERDICT_PASSED;
    *reason = is_builtin ? check_formula(trial, other) : NULL;
    if (*reason) return VERDICT_BUILTIN_WRONG;
    *reason = is_builtin ? "differs from the builtin, and the formula does not say which is right"
                         : "differs from the call with a constant selector";
    return VERDICT_FAILED;
}
