#include "trial.h"

#include "arguments.h"

#include <stdio.h>
#include <stdlib.h>

void *allocate(size_t count, size_t size) {
    void *memory = calloc(or_default(count, 1), size);
    if (memory) return memory;
    fputs("texprobe-compare: the host is out of memory.\n", stderr);
    exit(2);
}

static bool has_wrapper(Operation operation, const Shape *shape, tp_shape constant) {
    if (constant == TP_SHAPE_BUFFER)
        return operation == OPERATION_INDEX || operation == OPERATION_SIZE || operation == OPERATION_SAMPLE;
    if (shape->in_place && operation >= OPERATION_SURFACE_SIZE) return false;
    switch (operation) {
    case OPERATION_GATHER: return shape->axes == 2 && !shape->in_place;
    case OPERATION_GATHER_OFFSET: return shape->axes == 2 && !shape->in_place && !shape->cubemap;
    case OPERATION_SPARSE: return shape->axes > 1 && !shape->cubemap;
    case OPERATION_REDUCE: return !shape->layered && !shape->cubemap;
    case OPERATION_OFFSET:
    case OPERATION_LOD_OFFSET:
    case OPERATION_GRAD_OFFSET:
    case OPERATION_INDEX:
    case OPERATION_INDEX_LOD:
    case OPERATION_FORMATTED: return !shape->cubemap;
    default: return true;
    }
}

/* Sizes have few answers, and so few trials. */
static void draw_operation(Random *random, Trial *trial) {
    do {
        trial->operation = (Operation)random_integer(random, 0, OPERATION_COUNT - 1);
        trial->desc.shape = (tp_shape)random_integer(random, 0, SHAPE_COUNT - 1);
    } while (!has_wrapper(trial->operation, tp_find_shape(trial->desc.shape), trial->desc.shape) ||
             ((trial->operation == OPERATION_SIZE || trial->operation == OPERATION_SURFACE_SIZE) &&
              !one_in(random, 8)));
}

/* Floats, with their several ways to go wrong, get as many trials as all the other formats. */
static void draw_format(Random *random, tp_texture_desc *desc) {
    desc->format =
        (tp_format)random_integer(random, 0, one_in(random, 2) ? TP_FORMAT_F16X4 : TP_FORMAT_UNORM10X3_2);
    const tp_format_info *format = tp_find_format(desc->format);
    desc->normalized_values = holds_integers(format) && format->channel_bits < 32 && !one_in(random, 3);
    desc->srgb = format->has_srgb && tp_fetched_kind(desc) == TP_KIND_FLOAT && one_in(random, 2);
}

/* Small, so that edges are often met; or, now and then, as long along one axis as every GPU allows. */
static void draw_sizes(Random *random, bool has_levels, tp_texture_desc *desc) {
    const Shape *shape = tp_find_shape(desc->shape);
    size_t *sizes[] = {&desc->width, &desc->height, &desc->depth};
    bool is_long = !shape->cubemap && one_in(random, 10);
    int32_t side = is_long ? 3 : shape->axes == 3 ? 16 : shape->cubemap ? 40 : 70;
    if (one_in(random, 4)) side = (int32_t)smaller(side, 4);
    for (int axis = 0; axis < (shape->cubemap ? 1 : shape->axes) && axis < 3; axis++)
        *sizes[axis] = (size_t)random_integer(random, 1, side);
    if (is_long) {
        int axis = random_integer(random, 0, shape->axes - 1);
        bool is_plain = shape->axes < 3 && !shape->layered && !has_levels && !desc->gather && !desc->writable;
        *sizes[axis % 3] = (size_t)random_integer(random, 100, !is_plain ? 16384 : axis ? 65000 : 131072);
    }
    if (shape->layered) desc->layers = (size_t)random_integer(random, 1, 3);
    if (has_levels) desc->levels = tp_possible_levels(desc);
    if (has_levels && one_in(random, 4))
        desc->levels = (size_t)random_integer(random, 1, (int32_t)desc->levels);
    tp_fill_sizes(desc);
}

static double draw_border(Random *random, const tp_texture_desc *desc) {
    const tp_format_info *format = tp_find_format(desc->format);
    bool is_signed = format->kind == TP_KIND_SIGNED || format->kind == TP_KIND_SNORM;
    if (format->kind == TP_KIND_FLOAT)
        return one_in(random, 8) ? wild_float(random) : random_real(random, -1, 1);
    if (tp_fetched_kind(desc) == TP_KIND_FLOAT) return random_real(random, is_signed ? -1 : 0, 1);
    uint64_t bits = random_bits(random);
    size_t spare_bits = 64 - format->channel_bits;
    return is_signed ? (double)((int64_t)bits >> spare_bits) : (double)(bits >> spare_bits);
}

static void draw_levels(Random *random, tp_texture_desc *desc) {
    double last = (double)desc->levels - 1;
    if (one_in(random, 3))
        desc->lod_bias = one_in(random, 4) ? random_float(random, 0, 5) : random_float(random, -3, 0);
    if (one_in(random, 4)) desc->min_lod = (float)random_real(random, 0, last / 2);
    if (one_in(random, 4)) desc->max_lod = (float)random_real(random, last / 2, last + 1);
}

static void draw_sampler(Random *random, tp_texture_desc *desc) {
    static const tp_address in_texels[] = {TP_ADDRESS_CLAMP, TP_ADDRESS_BORDER};
    bool is_cube = tp_find_shape(desc->shape)->cubemap, blends = tp_fetched_kind(desc) == TP_KIND_FLOAT;
    desc->filter = blends && !one_in(random, 3) ? TP_FILTER_LINEAR : TP_FILTER_POINT;
    desc->mipmap_filter = blends && !one_in(random, 3) ? TP_FILTER_LINEAR : TP_FILTER_POINT;
    desc->normalized_coords = desc->levels > 1 || is_cube || one_in(random, 2);
    desc->seamless = is_cube && one_in(random, 2);
    for (int axis = 0; axis < 3 && !desc->seamless; axis++)
        desc->address[axis] = desc->normalized_coords
                                  ? (tp_address)random_integer(random, 0, TP_ADDRESS_BORDER)
                                  : RANDOM_ITEM(random, in_texels);
    for (int channel = 0; channel < 4; channel++) desc->border_color[channel] = draw_border(random, desc);
    draw_levels(random, desc);
}

static void draw_description(Random *random, Trial *trial) {
    tp_texture_desc *desc = &trial->desc;
    Operation operation = trial->operation;
    desc->writable = operation >= OPERATION_SURFACE_SIZE;
    desc->gather =
        desc->shape == TP_SHAPE_2D && (operation == OPERATION_GATHER || operation == OPERATION_GATHER_OFFSET);
    bool wants_levels =
        operation >= OPERATION_LOD && operation <= OPERATION_GRAD_OFFSET && operation != OPERATION_SAMPLE;
    bool has_levels = !desc->writable && !desc->gather && !tp_find_shape(desc->shape)->in_place &&
                      one_in(random, 4) != wants_levels;
    draw_format(random, desc);
    draw_sizes(random, has_levels, desc);
    if (desc->shape != TP_SHAPE_BUFFER) draw_sampler(random, desc);
}

/* The exponents that a float texture's texels have, with the bias. A narrow range makes sums cancel, and a
 * wide one shows how they are cut. */
typedef struct Exponents {
    int32_t low, high;
    bool has_specials;
} Exponents;

static Exponents draw_exponents(Random *random, int32_t bias) {
    static const int32_t spreads[] = {0, 2, 6, 14, 29};
    Exponents range = {.high = bias};
    if (one_in(random, 3)) range.high = one_in(random, 2) ? 2 * bias : random_integer(random, 0, 30);
    range.low = (int32_t)larger(range.high - RANDOM_ITEM(random, spreads), 0);
    range.has_specials = one_in(random, 4);
    return range;
}

static void draw_floats(Random *random, size_t channel_bytes, size_t bytes, Trial *trial) {
    int fraction_bits = channel_bytes == 4 ? FLOAT_FRACTION_BITS : HALF_FRACTION_BITS;
    int32_t bias = channel_bytes == 4 ? FLOAT_BIAS : HALF_BIAS;
    uint32_t infinity = (uint32_t)(2 * bias + 1) << fraction_bits, fraction = (1U << fraction_bits) - 1;
    Exponents range = draw_exponents(random, bias);
    trial->largest_texel =
        2.0 * float_of((uint32_t)(larger(range.high, 1) - bias + FLOAT_BIAS) << FLOAT_FRACTION_BITS);
    for (size_t at = 0; at < bytes; at += channel_bytes) {
        uint32_t bits = (uint32_t)random_bits(random) & ~infinity;
        if (range.has_specials && one_in(random, 4)) {
            bits |= one_in(random, 3) ? infinity : 0;
            bits &= one_in(random, 4) ? ~0U : ~fraction;
        } else {
            bits |= (uint32_t)random_integer(random, range.low, range.high) << fraction_bits;
        }
        memcpy(trial->texels + at, &bits, channel_bytes);
    }
}

static void draw_texels(Random *random, Trial *trial) {
    const tp_format_info *format = tp_find_format(trial->desc.format);
    size_t bytes = 0;
    for (size_t level = 0; level < trial->desc.levels; level++) bytes += tp_level_bytes(&trial->desc, level);
    trial->texels = allocate(bytes + sizeof(uint64_t), 1);
    trial->largest_texel = 1;
    if (format->kind == TP_KIND_FLOAT) {
        draw_floats(random, format->channel_bits / 8, bytes, trial);
        return;
    }
    for (size_t at = 0; at < bytes; at += sizeof(uint64_t))
        memcpy(trial->texels + at, &(uint64_t){random_bits(random)}, sizeof(uint64_t));
}

Trial trial_draw(const Plan *plan, uint64_t number) {
    Random random = {plan->seed};
    random.state = random_bits(&random) + number;
    random.state = random_bits(&random);
    Trial trial = {.count = plan->calls, .calls = allocate(plan->calls, sizeof(Call))};
    draw_operation(&random, &trial);
    draw_description(&random, &trial);
    draw_texels(&random, &trial);
    for (size_t i = 0; i < trial.count; i++)
        trial.calls[i] = draw_call(&random, trial.operation, &trial.desc);
    return trial;
}

void trial_free(Trial *trial) {
    free(trial->texels);
    free(trial->calls);
}
