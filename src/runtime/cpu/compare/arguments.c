/* Most arguments are ordinary. The rest lie where a rounding rule decides, or are wild. */
#include "arguments.h"

#include <texprobe/host.h>

enum { WILD_ONE_IN = 40 };

/* Moves a float by up to two of its last bits. */
static float nudge(Random *random, double value) {
    return value == 0 ? 0 : float_of(bits_of((float)value) + (uint32_t)random_integer(random, -2, 2));
}

static float draw_coordinate(Random *random, size_t size, bool is_normalized) {
    if (one_in(random, WILD_ONE_IN)) return wild_float(random);
    double reach = one_in(random, 8) ? 5 : 0.1, texels = (double)size, unit = is_normalized ? texels : 1;
    double place = random_real(random, -reach * texels - 1, (1 + reach) * texels + 1);
    if (!one_in(random, 3)) return (float)(place / unit);
    double grid = one_in(random, 2) ? 2 : 512;
    return nudge(random, (double)(int64_t)(place * grid) / grid / unit);
}

/* Often near an edge or a corner, or exactly on one. */
static void draw_direction(Random *random, float direction[3]) {
    double length = one_in(random, 2) ? 1 : random_float(random, -8, 8);
    for (int axis = 0; axis < 3; axis++) {
        double along = random_real(random, -1, 1);
        if (one_in(random, 4)) along = (along < 0 ? -1 : 1) - (one_in(random, 3) ? 0 : along / 16);
        direction[axis] = one_in(random, WILD_ONE_IN) ? wild_float(random) : (float)(along * length);
    }
}

static int32_t draw_index(Random *random, size_t size) {
    static const int32_t far[] = {INT32_MIN, INT32_MAX, -65536, 32768, 65535, 65536, 65537, 1 << 24};
    if (one_in(random, WILD_ONE_IN)) return RANDOM_ITEM(random, far);
    int32_t margin = one_in(random, 4) ? 2 : 0;
    return random_integer(random, -margin, (int32_t)size - 1 + margin);
}

static float draw_lod(Random *random, size_t levels) {
    if (one_in(random, WILD_ONE_IN)) return wild_float(random);
    double lod = random_real(random, -1, (double)levels);
    return one_in(random, 4) ? nudge(random, (double)(int64_t)(lod * 256) / 256) : (float)lod;
}

static void draw_gradients(Random *random, size_t levels, Call *call) {
    int32_t exponent = random_integer(random, -(int32_t)levels - 2, -1);
    for (int i = 0; i < 6; i++) {
        float *component = i < 3 ? &call->gradient_x[i] : &call->gradient_y[i - 3];
        *component = one_in(random, 5) ? 0 : random_float(random, exponent - 2, exponent);
        if (one_in(random, 8)) *component = float_of(bits_of(*component) & (FLOAT_SIGN | FLOAT_INFINITY));
        if (one_in(random, 4 * WILD_ONE_IN)) *component = wild_float(random);
    }
}

static void draw_fetch(Random *random, Operation operation, const tp_texture_desc *filled, Call *call) {
    const size_t sizes[] = {filled->width, filled->height, filled->depth};
    bool is_indexed =
        operation == OPERATION_INDEX || operation == OPERATION_INDEX_LOD || filled->shape == TP_SHAPE_BUFFER;
    int32_t reach = one_in(random, 4) ? 40 : 7;
    for (int axis = 0; axis < 3; axis++) {
        call->at[axis] = draw_coordinate(random, sizes[axis], filled->normalized_coords);
        call->index[axis] =
            is_indexed ? draw_index(random, sizes[axis]) : random_integer(random, -reach, reach);
    }
    if (tp_find_shape(filled->shape)->cubemap) draw_direction(random, call->at);
    if (has_gradients(operation)) draw_gradients(random, filled->levels, call);
    call->layer = draw_index(random, filled->layers);
    call->level = draw_index(random, filled->levels);
    call->lod = draw_lod(random, filled->levels);
    call->variant = random_integer(random, 0, 3);
}

static uint32_t draw_channel(Random *random, const tp_format_info *format) {
    if (holds_integers(format)) {
        int32_t shift = random_integer(random, 0, 31);
        return (uint32_t)((int32_t)random_bits(random) >> shift);
    }
    if (one_in(random, 10)) return bits_of(wild_float(random));
    return bits_of(format->kind == TP_KIND_FLOAT ? random_float(random, -27, 17)
                                                 : (float)random_real(random, -1.1, 1.1));
}

/* Picks the kind of access, and returns how far x moves from one such access to the next. */
static int32_t draw_variant(Random *random, Operation operation, Call *call) {
    call->variant = random_integer(random, 0,
                                   operation == OPERATION_REDUCE      ? REDUCTIONS - 1
                                   : operation == OPERATION_FORMATTED ? 2
                                                                      : 4);
    if (operation == OPERATION_REDUCE) return call->variant < NARROW_REDUCTIONS ? 4 : 8;
    return operation == OPERATION_FORMATTED ? 1 : 1 << call->variant;
}

/* No access traps, since that would end the GPU's context. */
static void draw_access(Random *random, Operation operation, const tp_texture_desc *desc, size_t level,
                        Call *call) {
    const tp_format_info *format = tp_find_format(desc->format);
    Extent extent = tp_level_extent(desc, level);
    int32_t step = draw_variant(random, operation, call);
    size_t row =
        operation == OPERATION_FORMATTED ? extent.width : extent.width * format->block_bytes / (size_t)step;
    const size_t sizes[] = {row, extent.height, extent.slices};
    bool is_inside = true;
    for (int axis = 0; axis < 3; axis++) {
        call->index[axis] = draw_index(random, sizes[axis]);
        is_inside = is_inside && (uint32_t)call->index[axis] < sizes[axis];
    }
    call->index[0] = (int32_t)((uint32_t)call->index[0] * (uint32_t)step);
    call->layer = call->index[2];
    call->boundary =
        random_integer(random, TP_BOUNDARY_ZERO, is_inside ? TP_BOUNDARY_TRAP : TP_BOUNDARY_CLAMP);
    for (int i = 0; i < 4; i++)
        call->value[i] =
            operation == OPERATION_FORMATTED ? draw_channel(random, format) : (uint32_t)random_bits(random);
}

Call draw_call(Random *random, Operation operation, const tp_texture_desc *desc, size_t level) {
    Call call = {0};
    if (operation >= OPERATION_SURFACE_SIZE)
        draw_access(random, operation, desc, level, &call);
    else
        draw_fetch(random, operation, desc, &call);
    return call;
}
