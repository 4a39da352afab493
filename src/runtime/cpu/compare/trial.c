#include "trial.h"

#include "allocate.h"
#include "arguments.h"

enum { LARGE_BYTES = 1 << 24 };

static size_t *size_along(tp_texture_desc *desc, int axis) {
    return axis == 0 ? &desc->width : axis == 1 ? &desc->height : &desc->depth;
}

static void draw_sides(Random *random, int32_t longest, tp_texture_desc *desc) {
    const Shape *shape = tp_find_shape(desc->shape);
    for (int axis = 0; axis < shape->axes; axis++)
        *size_along(desc, axis) =
            axis && shape->cubemap ? desc->width : (size_t)random_integer(random, 1, longest);
    if (shape->layered) desc->layers = (size_t)random_integer(random, 1, 3);
}

/* As long along one axis as every GPU allows. */
static void draw_long_sizes(Random *random, bool has_levels, tp_texture_desc *desc) {
    const Shape *shape = tp_find_shape(desc->shape);
    draw_sides(random, 3, desc);
    int axis = random_integer(random, 0, shape->axes - !shape->layered);
    bool is_plain = shape->axes < 3 && !shape->layered && !has_levels && !desc->gather && !desc->writable;
    if (axis == shape->axes)
        desc->layers = (size_t)random_integer(random, 100, 2048);
    else
        *size_along(desc, axis) = (size_t)random_integer(random, 100,
                                                         !is_plain ? 16384
                                                         : axis    ? 65000
                                                                   : 131072);
}

/* As real images and volumes are: long along every axis, and often a power of two. */
static void draw_large_sizes(Random *random, tp_texture_desc *desc) {
    const Shape *shape = tp_find_shape(desc->shape);
    draw_sides(random, desc->shape == TP_SHAPE_BUFFER ? LARGE_BYTES : 4096, desc);
    bool is_round = one_in(random, 2);
    for (int axis = 0; is_round && axis < shape->axes; axis++)
        *size_along(desc, axis) = (size_t)1 << bit_length(*size_along(desc, axis));
    for (;;) {
        tp_texture_desc filled = *desc;
        tp_fill_sizes(&filled);
        if (tp_level_bytes(&filled, 0) <= LARGE_BYTES) return;
        size_t *size = size_along(desc, random_integer(random, 0, shape->axes - 1));
        *size = (*size + 1) / 2;
        if (shape->cubemap) desc->width = desc->height = *size;
    }
}

/* Most are small, so that edges are often met. */
static void draw_sizes(Random *random, bool has_levels, tp_texture_desc *desc) {
    const Shape *shape = tp_find_shape(desc->shape);
    if (one_in(random, 64))
        draw_large_sizes(random, desc);
    else if (!shape->cubemap && one_in(random, 10))
        draw_long_sizes(random, has_levels, desc);
    else
        draw_sides(random, one_in(random, 4) ? 4 : shape->axes == 3 ? 16 : shape->cubemap ? 40 : 70, desc);
    if (has_levels) desc->levels = tp_possible_levels(desc);
    if (has_levels && one_in(random, 4))
        desc->levels = (size_t)random_integer(random, 1, (int32_t)desc->levels);
    tp_fill_sizes(desc);
}

static double draw_border(Random *random, const tp_texture_desc *desc) {
    const tp_format_info *format = tp_find_format(desc->format);
    bool is_signed = format->kind == TP_KIND_SIGNED || format->kind == TP_KIND_SNORM;
    if (one_in(random, 4)) return random_integer(random, is_signed ? -1 : 0, 1);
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

/* An operation that should ignore the sampler gets any, to show that it does. */
static void draw_sampler(Random *random, Combination combination, tp_texture_desc *desc) {
    static const tp_address in_texels[] = {TP_ADDRESS_CLAMP, TP_ADDRESS_BORDER};
    bool blends = tp_fetched_kind(desc) == TP_KIND_FLOAT;
    if (!uses_sampler(combination.operation, desc->shape)) {
        combination.filter = blends && one_in(random, 2) ? TP_FILTER_LINEAR : TP_FILTER_POINT;
        combination.address = (tp_address)random_integer(random, 0, TP_ADDRESS_BORDER);
    }
    bool repeats = combination.address == TP_ADDRESS_WRAP || combination.address == TP_ADDRESS_MIRROR;
    desc->filter = combination.filter;
    desc->mipmap_filter = blends && !one_in(random, 3) ? TP_FILTER_LINEAR : TP_FILTER_POINT;
    desc->normalized_coords =
        repeats || desc->levels > 1 || tp_find_shape(desc->shape)->cubemap || one_in(random, 4);
    desc->seamless = combination.seamless;
    desc->address[0] = combination.address;
    for (int axis = 1; axis < 3 && !desc->seamless; axis++)
        desc->address[axis] = desc->normalized_coords
                                  ? (tp_address)random_integer(random, 0, TP_ADDRESS_BORDER)
                                  : RANDOM_ITEM(random, in_texels);
    for (int channel = 0; channel < 4; channel++) desc->border_color[channel] = draw_border(random, desc);
    desc->max_anisotropy = one_in(random, 4);
    draw_levels(random, desc);
}

static tp_texture_desc draw_description(Random *random, Combination combination) {
    Operation operation = combination.operation;
    tp_texture_desc desc = {.shape = combination.shape,
                            .format = combination.format,
                            .normalized_values = combination.normalized_values,
                            .srgb = combination.srgb};
    bool has_array = !tp_find_shape(desc.shape)->in_place;
    bool names_level = operation >= OPERATION_LOD && operation <= OPERATION_GRAD_SPARSE;
    bool has_levels = has_array && one_in(random, 4) != names_level;
    desc.writable = operation >= OPERATION_SURFACE_SIZE || (has_array && one_in(random, 8));
    desc.gather = desc.shape == TP_SHAPE_2D && is_gather(operation) && !has_levels && !one_in(random, 4);
    draw_sizes(random, has_levels, &desc);
    if (desc.shape != TP_SHAPE_BUFFER) draw_sampler(random, combination, &desc);
    return desc;
}

/* Programs read a row of a 2D array with tex1D, say, and the software unit allows that as a GPU does. */
static tp_shape draw_wrapper_shape(Random *random, Operation operation, tp_shape own) {
    static const tp_shape flat[] = {TP_SHAPE_1D, TP_SHAPE_2D, TP_SHAPE_2D_LAYERED};
    static const tp_shape cubes[] = {TP_SHAPE_CUBEMAP, TP_SHAPE_CUBEMAP_LAYERED};
    if (operation >= OPERATION_SIZE || operation == OPERATION_SAMPLE) return own;
    if (own == TP_SHAPE_3D || own == TP_SHAPE_1D_LAYERED || own == TP_SHAPE_BUFFER) return own;
    tp_shape other = tp_find_shape(own)->cubemap ? RANDOM_ITEM(random, cubes) : RANDOM_ITEM(random, flat);
    bool has_offset = operation == OPERATION_OFFSET || operation == OPERATION_LOD_OFFSET ||
                      operation == OPERATION_GRAD_OFFSET;
    return has_wrapper(operation, other) && !(has_offset && other == TP_SHAPE_1D) ? other : own;
}

Trial trial_draw(const Plan *plan, const Deck *deck, uint64_t number) {
    Random random = {plan->seed};
    random.state = random_bits(&random) + number;
    random.state = random_bits(&random);
    Combination combination = deck_deal(deck, number, &random);
    Trial trial = {.operation = combination.operation,
                   .desc = draw_description(&random, combination),
                   .wrapper_shape = combination.shape,
                   .count = plan->calls,
                   .calls = allocate(plan->calls, sizeof(Call))};
    /* Only a trial that adds no combination, which would otherwise go unmet. */
    if (deck_dealt(deck, number + 1) == deck_dealt(deck, number) && one_in(&random, 3))
        trial.wrapper_shape = draw_wrapper_shape(&random, trial.operation, trial.desc.shape);
    if (trial.operation >= OPERATION_SURFACE_SIZE)
        trial.surface_level = (size_t)random_integer(&random, 0, (int32_t)trial.desc.levels - 1);
    trial.texels = draw_texels(&random, &trial.desc);
    for (size_t i = 0; i < trial.count; i++)
        trial.calls[i] = draw_call(&random, trial.operation, &trial.desc, trial.surface_level);
    return trial;
}

void trial_free(Trial *trial) {
    free(trial->texels.data);
    free(trial->calls);
}
