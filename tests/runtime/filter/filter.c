/* <texprobe/filter.h> against the textbook's kernels in double precision, for every layout, address mode and
 * filter, and then the C API's defaults and refusals. Runs on the CPU, or with --gpu in a kernel. */
#include <texprobe/host.h>
#include <texprobe/warp.h>

#include "cases.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WIDTH = 7, HEIGHT = 5, DEPTH = 4, QUERIES = 128, BORDER = 9, SKIPPED = 77 };

static int failures;

#define EXPECT(condition, ...) (void)((condition) || (failures++ < 20 && printf(__VA_ARGS__) && puts("")))

static double kernel(int filter, double offset) {
    double d = fabs(offset), a = filter == TP_CUBIC_SHARP ? -0.75 : -0.5;
    if (filter == LINEAR) return fmax(1 - d, 0);
    if (filter == TP_CUBIC_BSPLINE) return (pow(fmax(2 - d, 0), 3) - 4 * pow(fmax(1 - d, 0), 3)) / 6;
    if (d < 1) return (a + 2) * d * d * d - (a + 3) * d * d + 1;
    return d < 2 ? a * (d * d * d - 5 * d * d + 8 * d - 4) : 0;
}

static int addressed(tp_address mode, int i, int size) {
    int wrapped = (i + 20 * size) % (2 * size);
    if (mode == TP_ADDRESS_WRAP) return wrapped % size;
    if (mode == TP_ADDRESS_MIRROR) return wrapped < size ? wrapped : 2 * size - 1 - wrapped;
    if (i >= 0 && i < size) return i;
    return mode == TP_ADDRESS_BORDER ? -1 : i < 0 ? 0 : size - 1;
}

/* The value of channel 1 of texel number `i`. Channel 0 holds zero. */
static short texel(int i) {
    return (short)(i * i * 37 % 101 - 50);
}

static double reference(const Query *query, tp_address mode, const double point[3]) {
    tp_layout layout = query->source.layout;
    const int sizes[] = {WIDTH, HEIGHT, DEPTH}, steps[] = {1, WIDTH, WIDTH * HEIGHT};
    int axes = tp_axes_of(layout), layered = layout == TP_LAYOUT_1D_LAYERED || layout == TP_LAYOUT_2D_LAYERED;
    double sum = 0;
    for (int tap = 0; tap < 1 << 2 * axes; tap++) {
        double weight = 1;
        int number = layered * LAYER * steps[axes % 3], outside = 0;
        for (int axis = 0; axis < axes; axis++) {
            int i = (int)floor(point[axis] - 0.5) - 1 + (tap >> 2 * axis & 3),
                index = addressed(mode, i, sizes[axis]);
            weight *= kernel(query->filter, point[axis] - 0.5 - i);
            outside |= index < 0, number += index * steps[axis];
        }
        sum += weight * (outside ? BORDER : texel(number));
    }
    return sum;
}

static void check_query(const Query *query, tp_address mode) {
    for (int part = 0; part < 4; part++) {
        double before[] = {query->x, query->y, query->z}, after[] = {query->x, query->y, query->z};
        if (part) before[part - 1] -= 1e-5, after[part - 1] += 1e-5;
        double at = reference(query, mode, after),
               expected = part ? (at - reference(query, mode, before)) / 2e-5 : at;
        EXPECT(fabs(query->answer[part] - expected) < 1e-4,
               "layout %d, address %d, filter %d, part %d: %g, not %g", query->source.layout, mode,
               query->filter, part, query->answer[part], expected);
    }
}

static tp_texture *create(tp_layout layout, tp_address mode, bool integers, bool on_cpu) {
    static const tp_shape shapes[] = {TP_SHAPE_1D,         TP_SHAPE_1D_LAYERED, TP_SHAPE_2D,
                                      TP_SHAPE_2D_LAYERED, TP_SHAPE_3D,         TP_SHAPE_2D_LAYERED};
    short codes[WIDTH * HEIGHT * DEPTH][2] = {0};
    float floats[WIDTH * HEIGHT * DEPTH][2] = {0};
    for (int i = 0; i < WIDTH * HEIGHT * DEPTH; i++) floats[i][1] = codes[i][1] = texel(i);
    tp_shape shape = shapes[layout];
    tp_texture_desc desc = {.shape = shape,
                            .format = integers ? TP_FORMAT_S16X2 : TP_FORMAT_F32X2,
                            .width = WIDTH,
                            .height = tp_axes_of(layout) > 1 ? HEIGHT : 0,
                            .depth = shape == TP_SHAPE_3D ? DEPTH : 0,
                            .layers =
                                shape == TP_SHAPE_1D_LAYERED || shape == TP_SHAPE_2D_LAYERED ? DEPTH : 0,
                            .address = {mode, mode, mode},
                            .border_color = {0, BORDER},
                            .normalized_coords = mode == TP_ADDRESS_WRAP || mode == TP_ADDRESS_MIRROR,
                            .gather = shape == TP_SHAPE_2D,
                            .data = integers ? (void *)codes : floats,
                            .on_cpu = on_cpu};
    tp_texture *texture;
    tp_status status = tp_texture_create(&desc, &texture);
    if (status != TP_OK) puts(tp_last_error()), exit(status == TP_ERROR_NO_DEVICE ? SKIPPED : 1);
    return texture;
}

/* Never on a centre, where a linear filter has no derivative. */
static float coordinate(int seed) {
    return (float)(seed * 7919 % 1201) / 64 - 6 + 1.0F / 256;
}

static void check_layout(tp_layout layout, tp_address mode, bool integers, bool on_cpu) {
    tp_texture *texture = create(layout, mode, integers, on_cpu);
    tp_source source = tp_source_of(tp_texture_handle(texture), layout);
    source.fetched = integers ? TP_FETCHED_INT : TP_FETCHED_FLOAT;
    source.normalized = mode == TP_ADDRESS_WRAP || mode == TP_ADDRESS_MIRROR;
    source.layer = LAYER, source.z_address = (int)mode, source.z_border = BORDER;
    Query queries[QUERIES];
    for (int i = 0; i < QUERIES; i++) {
        queries[i] =
            (Query){source, i % 4 - 1, coordinate(i), coordinate(i * i) / 2, coordinate(i * 5 + 3) / 2, {0}};
        if (on_cpu) answer_query(&queries[i]);
    }
    if (!on_cpu) EXPECT(answer_on_gpu(queries, QUERIES) == 0, "the kernel failed");
    for (int i = 0; i < QUERIES; i++) check_query(&queries[i], mode);
    tp_texture_destroy(texture);
}

static void expect_refusal(tp_status status, const char *words) {
    EXPECT(status == TP_ERROR_INVALID && strstr(tp_last_error(), words), "no \"%s\" in \"%s\"", words,
           tp_last_error());
}

static void check_arrays(void) {
    float image[] = {0, 10, 20, 30}, point[] = {0.75F, 1}, out[1], by_texel[4] = {0}, by_point[2];
    const tp_warp_desc good = {.image.data = image,
                               .coords.data = point,
                               .out.data = out,
                               .size = {2, 2},
                               .out_size = {1},
                               .on_cpu = true};
    EXPECT(tp_warp(&good) == TP_OK && out[0] == 12.5F, "tp_warp gives %g", out[0]);
    out[0] = 8;
    tp_status status =
        tp_warp_backward(&good, &(tp_gradients){.by_texel.data = by_texel, .by_coords.data = by_point});
    EXPECT(status == TP_OK && by_texel[0] == 3 && by_texel[3] == 1 && by_point[0] == 80 && by_point[1] == 160,
           "wrong gradients");
    tp_warp_desc bad;
#define REFUSES(change, words) (bad = good, bad.change, expect_refusal(tp_warp(&bad), words))
    REFUSES(out.data = image + 1, "out overlaps image");
    REFUSES(out.data = NULL, "out.data is NULL");
    REFUSES(image.data = (char *)image + 1, "aligned to 4 bytes");
    REFUSES(image.stride[0] = PTRDIFF_MAX, "leaves any memory");
    REFUSES(coords.type = TP_TYPE_S16, "integer type");
    REFUSES(size[0] = 0, "size[0] is 0");
    REFUSES(batch = (size_t)-1, "negative or uninitialized");
    REFUSES(margin = 1, "leaves nothing");
    REFUSES(edge += 7, "edge is 7");
    REFUSES(image.type += 12, "image.type is 12");
    REFUSES(interpolation += 6, "interpolation is 6");
    expect_refusal(tp_warp_backward(&good, &(tp_gradients){0}), "neither by_texel nor by_coords");
    expect_refusal(tp_spline_filter(&(tp_spline_desc){
                       .image.data = image, .out.data = image, .size = {4}, .on_cpu = true}),
                   "out overlaps image");
}

int main(int count, char **arguments) {
    bool on_cpu = count < 2 || strcmp(arguments[1], "--gpu") != 0;
    for (int layout = TP_LAYOUT_1D; layout <= TP_LAYOUT_VOLUME; layout++)
        for (int choice = 0; choice < 8; choice++)
            check_layout((tp_layout)layout, (tp_address)(choice / 2), choice % 2, on_cpu);
    check_arrays();
    printf("%d failures\n", failures);
    return failures != 0;
}
