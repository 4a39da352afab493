#include "tally.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

typedef enum Kind {
    KIND_POINT,
    KIND_LINEAR,
    KIND_TWO_LEVELS,
    KIND_GRADIENTS,
    KIND_GATHER,
    KIND_INDEX,
    KIND_SIZE,
    KIND_READ,
    KIND_WRITE,
    KIND_REDUCE,
} Kind;

static const char *const kind_names[KIND_COUNT] = {"point",         "linear",   "two levels", "gradients",
                                                   "gather",        "by index", "size",       "surface read",
                                                   "surface write", "reduction"};
static const char *const group_names[SHAPE_GROUPS] = {"1D", "2D", "3D", "cubemap"};
static const char *const operation_names[OPERATION_COUNT] = {
    "fetch",       "Offset",       "Half",         "sparse",        "tp_sample",      "Lod",
    "LodOffset",   "LodHalf",      "Lod sparse",   "Grad",          "GradOffset",     "GradHalf",
    "Grad sparse", "Gather",       "GatherOffset", "gather sparse", "index",          "fetchLod",
    "size",        "surface size", "read",         "write",         "writeFormatted", "reduction"};

static Kind kind_of(const Trial *trial) {
    const tp_texture_desc *desc = &trial->desc;
    if (has_gradients(trial->operation) && desc->levels > 1) return KIND_GRADIENTS;
    if (is_gather(trial->operation)) return KIND_GATHER;
    switch (trial->operation) {
    case OPERATION_INDEX:
    case OPERATION_INDEX_LOD: return KIND_INDEX;
    case OPERATION_SIZE:
    case OPERATION_SURFACE_SIZE: return KIND_SIZE;
    case OPERATION_READ: return KIND_READ;
    case OPERATION_WRITE:
    case OPERATION_FORMATTED: return KIND_WRITE;
    case OPERATION_REDUCE: return KIND_REDUCE;
    default: break;
    }
    if (desc->levels > 1 && desc->mipmap_filter == TP_FILTER_LINEAR) return KIND_TWO_LEVELS;
    return desc->filter == TP_FILTER_LINEAR ? KIND_LINEAR : KIND_POINT;
}

/* Infinite where the answers are no finite floats, and so have no distance. */
static double error_of(const Trial *trial, const Answer *gpu, const Answer *cpu) {
    if (trial->operation >= OPERATION_SIZE || tp_fetched_kind(&trial->desc) != TP_KIND_FLOAT) return INFINITY;
    bool has_halves = trial->operation == OPERATION_HALF || trial->operation == OPERATION_LOD_HALF ||
                      trial->operation == OPERATION_GRAD_HALF;
    double largest = 0;
    for (int i = 0; i < 4; i++) {
        uint32_t theirs =
            has_halves ? half_to_float(gpu->words[i / 2] >> (i % 2 * 16) & 0xFFFF) : gpu->words[i];
        uint32_t ours =
            has_halves ? half_to_float(cpu->words[i / 2] >> (i % 2 * 16) & 0xFFFF) : cpu->words[i];
        double error =
            theirs == ours ? 0 : fabs((double)float_of(theirs) - float_of(ours)) / trial->texels.largest;
        largest = isnan(error) ? INFINITY : fmax(largest, error);
    }
    return largest;
}

void print_trial(const Trial *trial, uint64_t number) {
    const tp_texture_desc *desc = &trial->desc;
    printf("trial %" PRIu64
           ": %s on %s %s%s%s, %zu x %zu x %zu, %zu layers, %zu levels; filters %d %d, address %d %d %d%s%s, "
           "lod %+g in %g to %g",
           number, operation_names[trial->operation % OPERATION_COUNT], tp_find_shape(desc->shape)->name,
           tp_find_format(desc->format)->name, desc->normalized_values ? " normalized_values" : "",
           desc->srgb ? " srgb" : "", desc->width, desc->height, desc->depth, desc->layers, desc->levels,
           desc->filter, desc->mipmap_filter, desc->address[0], desc->address[1], desc->address[2],
           desc->normalized_coords ? " normalized_coords" : "", desc->seamless ? " seamless" : "",
           desc->lod_bias, desc->min_lod, desc->max_lod);
    if (trial->wrapper_shape != desc->shape)
        printf("; read as %s", tp_find_shape(trial->wrapper_shape)->name);
    if (trial->surface_level) printf("; at level %zu", trial->surface_level);
    putchar('\n');
}

static void print_floats(const char *name, const float values[3]) {
    printf(" %s %.9g %.9g %.9g,", name, values[0], values[1], values[2]);
}

static void print_answer(const char *side, const Answer *answer) {
    printf("    %s", side);
    for (int i = 0; i < 4; i++) printf("  %08x %-15.9g", answer->words[i], float_of(answer->words[i]));
    putchar('\n');
}

static void print_difference(const Trial *trial, size_t number, const Answer *gpu, const Answer *cpu) {
    const Call *call = &trial->calls[number];
    if (trial->operation >= OPERATION_WRITE) {
        printf("  the texels from byte %zu:\n", number * sizeof(Answer));
    } else {
        printf("  call %zu:", number);
        print_floats("at", call->at);
        if (kind_of(trial) == KIND_GRADIENTS)
            print_floats("dPdx", call->gradient_x), print_floats("dPdy", call->gradient_y);
        printf(" lod %.9g, integers %d %d %d, layer %d, level %d, variant %d, boundary %d\n", call->lod,
               call->index[0], call->index[1], call->index[2], call->layer, call->level, call->variant,
               call->boundary);
    }
    print_answer("GPU", gpu);
    print_answer("CPU", cpu);
}

void tally_add(Tally *tally, const Trial *trial, uint64_t number, const Answer *gpu, const Answer *cpu) {
    const Shape *shape = tp_find_shape(trial->desc.shape);
    Count *count = &tally->counts[kind_of(trial)][shape->cubemap ? 3 : shape->axes - 1];
    uint64_t before = count->differences;
    count->calls += trial->count;
    for (size_t i = 0; i < trial->count; i++) {
        if (memcmp(&gpu[i], &cpu[i], sizeof *gpu) == 0) continue;
        count->largest_error = fmax(count->largest_error, error_of(trial, &gpu[i], &cpu[i]));
        if (count->differences++ != before || !tally->left_to_show) continue;
        tally->left_to_show--;
        print_trial(trial, number);
        print_difference(trial, i, &gpu[i], &cpu[i]);
    }
}

static void print_row(const char *kind, const char *group, const Count *count) {
    printf("%-14s %-8s %12" PRIu64 " %10" PRIu64, kind, group, count->calls, count->differences);
    if (count->differences)
        printf(" %12.6f%% %14.2g", 100 - 100.0 * (double)count->differences / (double)count->calls,
               count->largest_error);
    putchar('\n');
}

Count tally_print(const Tally *tally) {
    Count total = {0};
    printf("%-14s %-8s %12s %10s %13s %14s\n", "kind", "shape", "calls", "differ", "same", "largest error");
    for (int kind = 0; kind < KIND_COUNT; kind++)
        for (int group = 0; group < SHAPE_GROUPS; group++) {
            const Count *count = &tally->counts[kind][group];
            if (count->calls) print_row(kind_names[kind], group_names[group], count);
            total = (Count){total.calls + count->calls, total.differences + count->differences,
                            fmax(total.largest_error, count->largest_error)};
        }
    print_row("all", "", &total);
    return total;
}
