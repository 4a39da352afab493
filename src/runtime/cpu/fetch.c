/* A fetch picks one or two levels, finds its texels on each as quads with weights, and blends them. Only a
 * point fetch from a single level goes around the filter, and so keeps subnormals and the payload of a NaN.
 */
#include "fetch.h"

#include "cube.h"
#include "detail.h"

/* An offset wraps around in this many bits. */
enum { FETCH_OFFSET_BITS = 4, GATHER_OFFSET_BITS = 6 };

/* To a layered fetch by index, a texture with levels and no layers is each of this many. */
enum { ALIASED_LAYERS = 2048 };

/* Where a call reads, as far as that is the same on every level. */
typedef struct Place {
    const Resource *texture;
    const tp_cpu_call *call;
    int offset_bits;
    int32_t first_slice; /* of its layer */
    CubePoint on_cube;   /* face 0 if the texture is no cubemap */
} Place;

/* A layer is unsigned, so a negative one is the last. */
static Place place_of(const Resource *texture, const tp_cpu_call *call, int offset_bits) {
    Place place = {texture, call, offset_bits, (int32_t)smaller(call->layer, texture->layers - 1), {{0}, 0}};
    if (texture->shape->cubemap) {
        const unsigned *bits = call->coordinates;
        place.on_cube = tp_cpu_cube_point((float[]){float_of(bits[0]), float_of(bits[1]), float_of(bits[2])});
        place.first_slice *= CUBE_FACES;
    }
    return place;
}

static int64_t position_of(const Place *place, const Level *level, int axis) {
    if (place->texture->shape->cubemap)
        return tp_cpu_cube_position(place->texture, level, &place->on_cube, axis);
    int spare_bits = 32 - place->offset_bits;
    int64_t offset = (int32_t)(place->call->offset[axis] << spare_bits) >> spare_bits;
    return position_on(place->texture, level, axis, place->call->coordinates[axis]) +
           offset * (1 << POSITION_BITS);
}

static const unsigned char *nearest(const Place *place, const Level *level) {
    const Resource *texture = place->texture;
    int32_t index[3] = {0, 0, place->first_slice + place->on_cube.face};
    for (int axis = 0; axis < texture->shape->axes && axis < 3; axis++)
        index[axis] =
            nearest_texel(texture->address[axis], level->size[axis], position_of(place, level, axis));
    return texel_at(texture, level, index[0], index[1], index[2]);
}

static Quad single_texel(const unsigned char *texel, int32_t weight) {
    return (Quad){{texel, texel, texel, texel}, {weight, 0, 0, 0}, 1};
}

/* Returns the corner that has no texel, or -1. */
static int seamless_quad(const Place *place, const Level *level, int32_t weight, Quad *quad) {
    int64_t x = steps_from_centre(position_of(place, level, 0)),
            y = steps_from_centre(position_of(place, level, 1));
    weigh_quad(quad, weight, (int32_t)(x & (STEPS - 1)), (int32_t)(y & (STEPS - 1)));
    return tp_cpu_seamless_texels(place->texture, level, place->first_slice, place->on_cube.face,
                                  (int32_t[]){(int32_t)(x >> STEP_BITS), (int32_t)(y >> STEP_BITS)}, quad);
}

static int addressed_quads(const Place *place, const Level *level, int32_t weight, Quad *quads) {
    const Resource *texture = place->texture;
    Span spans[3] = {0};
    for (int axis = 0; axis < texture->shape->axes && axis < 3; axis++)
        spans[axis] = span_at(texture->address[axis], level->size[axis], position_of(place, level, axis));
    return linear_quads(texture, level, texture->shape->axes, spans, place->first_slice + place->on_cube.face,
                        weight, quads);
}

/* Returns how many quads it has added. */
static int add_level(const Place *place, const Level *level, int32_t weight, Quad *quads) {
    if (!place->texture->is_linear) {
        quads[0] = single_texel(nearest(place, level), weight);
        return 1;
    }
    if (!place->texture->is_seamless) return addressed_quads(place, level, weight, quads);
    int missing = seamless_quad(place, level, weight, &quads[0]);
    if (missing >= 0) tp_cpu_share_corner(&quads[0], missing);
    return 1;
}

/* A fetch that names no level asks for one far below 0, so that no bias lifts it. */
static int32_t level_of_detail(const Resource *texture, const tp_cpu_call *call) {
    if (texture->level_count == 1) return 0;
    int64_t lod = INT32_MIN;
    if (call->form & TP_CPU_GRAD) lod = tp_cpu_gradient_lod(texture, call);
    if (call->form & TP_CPU_LEVEL) {
        lod = to_fixed(call->level & ~FLOAT_SIGN, STEP_BITS);
        lod = call->level & FLOAT_SIGN ? -lod : lod;
    }
    lod = clamp(lod + texture->lod_bias, texture->min_lod, texture->max_lod);
    return (int32_t)(texture->blends_levels ? lod : (lod + STEPS / 2) / STEPS * STEPS);
}

static void read_texel(const Resource *texture, const unsigned char *texel, uint32_t result[MOST_CHANNELS]) {
    for (int channel = 0; channel < texture->channels; channel++) {
        Encoding encoding = texture->encodings[channel];
        if (encoding == ENCODING_UNORM10)
            result[channel] = decode(widened_code(texture, texel, channel) >> 6, encoding);
        else if (encoding == ENCODING_UNORM2)
            result[channel] = decode(widened_code(texture, texel, channel), ENCODING_UNORM16);
        else
            result[channel] = decode(load_code(texel, encoding, channel), encoding);
    }
}

/* Integer coordinates ignore the sampler. With a level they are clamped, and without one they read 0 outside.
 */
static void fetch_by_index(const Resource *texture, const tp_cpu_call *call, uint32_t result[MOST_CHANNELS]) {
    bool clamps = call->form & TP_CPU_LEVEL;
    if (call->level >= (uint32_t)texture->level_count) return;
    const Level *level = &texture->levels[call->level];
    bool aliases_layers = !texture->shape->layered && texture->level_count > 1;
    if (!clamps && call->layer >= (uint32_t)(aliases_layers ? ALIASED_LAYERS : texture->layers)) return;
    int32_t index[3];
    for (int axis = 0; axis < 3; axis++) {
        index[axis] = apply_address_mode(clamps ? TP_ADDRESS_CLAMP : TP_ADDRESS_BORDER, level->size[axis],
                                         (int32_t)call->coordinates[axis]);
        if (index[axis] == OUTSIDE) return;
    }
    int32_t layer = (int32_t)smaller(call->layer, texture->layers - 1);
    read_texel(texture, texel_at(texture, level, index[0], index[1], index[2] + layer), result);
}

void tp_cpu_fetch(const Resource *texture, const tp_cpu_call *call, uint32_t result[MOST_CHANNELS]) {
    memset(result, 0, MOST_CHANNELS * sizeof *result);
    if (call->form & TP_CPU_INTEGER) {
        fetch_by_index(texture, call, result);
        return;
    }
    Place place = place_of(texture, call, FETCH_OFFSET_BITS);
    int32_t lod = level_of_detail(texture, call), fraction = lod % STEPS;
    const Level *level = &texture->levels[lod / STEPS];
    if (!texture->is_linear && !texture->blends_levels) {
        read_texel(texture, nearest(&place, level), result);
        return;
    }
    Quad quads[MOST_QUADS];
    int count = add_level(&place, level, STEPS - fraction, quads);
    if (fraction) count += add_level(&place, level + 1, fraction, quads + count);
    for (int channel = 0; channel < texture->channels; channel++)
        result[channel] = tp_cpu_blend(texture, quads, count, channel);
}

/* Each value goes through the filter, alone. The one that a cube's corner lacks is the mean of the others. */
void tp_cpu_gather(const Resource *texture, const tp_cpu_call *call, uint32_t result[MOST_CHANNELS]) {
    static const int order[CORNERS] = {2, 3, 1, 0};
    memset(result, 0, MOST_CHANNELS * sizeof *result);
    int channel = form_field(call, TP_CPU_COMPONENT), missing = -1;
    if (channel >= texture->channels) return;
    Place place = place_of(texture, call, GATHER_OFFSET_BITS);
    Quad quads[MOST_QUADS];
    if (texture->is_seamless)
        missing = seamless_quad(&place, texture->levels, STEPS, quads);
    else
        addressed_quads(&place, texture->levels, STEPS, quads);
    for (int i = 0; i < CORNERS; i++) {
        Quad one = quads[0];
        for (int corner = 0; corner < CORNERS; corner++) one.weights[corner] = corner == order[i] ? STEPS : 0;
        one.members = 1U << order[i];
        if (order[i] == missing) tp_cpu_share_corner(&one, missing);
        result[i] = tp_cpu_blend(texture, &one, 1, channel);
    }
}
