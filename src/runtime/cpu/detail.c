/* The level is the logarithm of the longest step, in texels, from a pixel to a neighbour: along x, along y,
 * or along either diagonal scaled by 11/16 for 1/sqrt(2). No square root is taken. A length is the largest
 * component, 11/32 of the next and 1/4 of the last.
 *
 * The unit does this in floats of 10 bits, each operation with a rounding of its own. Here they are held in
 * doubles, which have the range and hold every intermediate result exactly. */
#include "detail.h"

#include "cube.h"

enum { ROUGH_BITS = 9 };

/* Longer than any texture, and short enough to compute with. It stands for infinity. */
#define ENDLESS 0x1p200

/* 256 log2(1 + i / 256), as measured. */
static const uint8_t logarithms[STEPS] = {
    0,   2,   4,   5,   6,   8,   9,   11,  12,  13,  15,  16,  18,  19,  20,  22,  23,  24,  26,  27,
    28,  30,  31,  32,  34,  35,  36,  38,  39,  40,  42,  43,  44,  45,  47,  48,  49,  50,  52,  53,
    54,  55,  57,  58,  59,  60,  62,  63,  64,  65,  66,  68,  69,  70,  71,  72,  74,  75,  76,  77,
    78,  79,  81,  82,  83,  84,  85,  86,  88,  89,  90,  91,  92,  93,  94,  95,  97,  98,  99,  100,
    101, 102, 103, 104, 105, 106, 107, 109, 110, 111, 112, 113, 114, 115, 116, 117, 118, 119, 120, 121,
    122, 123, 124, 125, 126, 127, 128, 129, 130, 131, 132, 133, 135, 136, 137, 137, 138, 139, 140, 141,
    142, 143, 144, 145, 146, 147, 148, 149, 150, 151, 152, 153, 154, 155, 156, 157, 158, 159, 160, 161,
    162, 162, 163, 164, 165, 166, 167, 168, 169, 170, 171, 172, 173, 173, 174, 175, 176, 177, 178, 179,
    180, 181, 181, 182, 183, 184, 185, 186, 187, 188, 188, 189, 190, 191, 192, 193, 194, 195, 195, 196,
    197, 198, 199, 200, 200, 201, 202, 203, 204, 205, 205, 206, 207, 208, 209, 210, 210, 211, 212, 213,
    214, 214, 215, 216, 217, 218, 218, 219, 220, 221, 222, 222, 223, 224, 225, 226, 226, 227, 228, 229,
    229, 230, 231, 232, 233, 233, 234, 235, 236, 236, 237, 238, 239, 239, 240, 241, 242, 242, 243, 244,
    245, 245, 246, 247, 248, 248, 249, 250, 251, 251, 252, 253, 253, 254, 255, 255};

typedef struct Step {
    double along[3];
} Step;

/* The power of two at or below the magnitude; 1 for 0. */
static double leading_bit(double value) {
    return value == 0 ? 1 : double_of(bits_of_double(value) & 0x7FFULL << DOUBLE_FRACTION_BITS);
}

static double magnitude(double value) {
    return value < 0 ? -value : value;
}

static double greater(double a, double b) {
    return a > b ? a : b;
}

static double last_bit(double value) {
    return leading_bit(value) / (1 << ROUGH_BITS);
}

/* Towards zero, to a multiple of `unit`. */
static double cut(double value, double unit) {
    return (double)(int64_t)(value / unit) * unit;
}

static double rough(double value) {
    return cut(value, last_bit(value));
}

/* Of terms with that many bits of fraction. The smaller keeps one bit below the last of the larger. */
static double rough_sum_of(double a, double b, int fraction_bits) {
    double unit = leading_bit(greater(magnitude(a), magnitude(b))) / (2 << fraction_bits);
    return rough(cut(a, unit) + cut(b, unit));
}

static double rough_sum(double a, double b) {
    return rough_sum_of(a, b, ROUGH_BITS);
}

/* Of two numbers that are not negative. The product of the mantissas is rounded, and cut if it reaches 2. */
static double rough_product(double value, double constant) {
    double unit = last_bit(value) * leading_bit(constant);
    return rough(cut(value * constant + unit / 2, unit));
}

/* This multiplier drops the low six bits of each partial product, and adds a constant to make up for them. */
static double in_texels(double value, double size) {
    enum { DROPPED = 0x3F, COMPENSATION = 7 << 6 };
    int64_t mantissa = (int64_t)(magnitude(value) / last_bit(value)),
            factor = (int64_t)(size / last_bit(size));
    int64_t product = COMPENSATION;
    for (int bit = 0; bit <= ROUGH_BITS; bit++) product += (factor >> bit & 1) * (mantissa << bit & ~DROPPED);
    double scaled = rough((double)(product >> ROUGH_BITS) * last_bit(value) * leading_bit(size));
    return value < 0 ? -scaled : scaled;
}

static double length_of(Step step, double scale) {
    double sorted[3] = {magnitude(step.along[0]), magnitude(step.along[1]), magnitude(step.along[2])};
    for (int pass = 0; pass < 3; pass++) {
        double *pair = &sorted[pass % 2], first = pair[0];
        if (first < pair[1]) pair[0] = pair[1], pair[1] = first;
    }
    double rest = rough_sum(rough_product(sorted[1], scale * 11 / 32), rough_product(sorted[2], scale / 4));
    return rough_sum(rough_product(sorted[0], scale), rest);
}

static double diagonal_length(const Step steps[2], double sign) {
    Step diagonal;
    for (int axis = 0; axis < 3; axis++)
        diagonal.along[axis] = rough_sum(steps[0].along[axis], sign * steps[1].along[axis]);
    return length_of(diagonal, 11.0 / 16);
}

static int32_t logarithm(double length) {
    uint64_t bits = bits_of_double(length);
    return ((int32_t)(bits >> DOUBLE_FRACTION_BITS) - DOUBLE_BIAS) * STEPS +
           logarithms[bits >> (DOUBLE_FRACTION_BITS - STEP_BITS) & (STEPS - 1)];
}

/* A NaN or a subnormal counts as 0. */
static double input(float value) {
    if (magnitude(value) >= ENDLESS) return value < 0 ? -ENDLESS : ENDLESS;
    return magnitude(value) >= 0x1p-126 ? value : 0;
}

/* The unit takes gradients only in one and two dimensions. For more, the compiled code has neighbouring
 * threads fetch at the point plus each gradient, and the unit subtracts. So a gradient is rounded by that
 * addition. */
static void find_neighbour(const tp_cpu_call *call, const unsigned *gradient, float neighbour[3]) {
    for (int axis = 0; axis < 3; axis++)
        neighbour[axis] = narrow_sum(widen(float_of(call->coordinates[axis])) +
                                     (gradient ? widen(float_of(gradient[axis])) : 0));
}

static Step difference(const float from[3], const float to[3]) {
    Step step;
    for (int axis = 0; axis < 3; axis++)
        step.along[axis] = rough_sum_of(input(to[axis]), -input(from[axis]), FLOAT_FRACTION_BITS);
    return step;
}

static bool is_vast(const float point[3]) {
    return greater(magnitude(input(point[0])),
                   greater(magnitude(input(point[1])), magnitude(input(point[2])))) >= 0x1p97;
}

/* A cube's face runs from -1 to 1. */
static Step scaled(const Resource *texture, Step step) {
    const int32_t *size = texture->levels[0].size;
    for (int axis = 0; axis < 3; axis++)
        step.along[axis] = in_texels(step.along[axis], texture->shape->cubemap ? size[0] / 2.0 : size[axis]);
    return step;
}

/* A step to an adjacent face is measured around the edge. One to any other face clears `*has_diagonals`. */
static Step cube_step(const Resource *texture, const float point[3], const float neighbour[3],
                      bool *has_diagonals) {
    CubePoint from = tp_cpu_cube_point(point), to = tp_cpu_cube_point(neighbour);
    Step step = scaled(texture, difference(from.at, to.at));
    double *down = &step.along[from.face / 2], *across = &step.along[to.face / 2];
    if (from.face != to.face) *has_diagonals = false;
    if (across == down) return step;
    *across = rough_sum(magnitude(*across), magnitude(*down));
    *down = 0;
    return step;
}

/* In texels. */
static Step step_along(const Resource *texture, const tp_cpu_call *call, const unsigned *gradient,
                       bool *has_diagonals) {
    if (!texture->shape->cubemap && texture->shape->axes < 3)
        return scaled(texture,
                      (Step){{rough(input(float_of(gradient[0]))), rough(input(float_of(gradient[1]))), 0}});
    float point[3], neighbour[3];
    find_neighbour(call, NULL, point);
    find_neighbour(call, gradient, neighbour);
    if (texture->shape->cubemap) return cube_step(texture, point, neighbour, has_diagonals);
    /* At a vast coordinate even a difference of 0 counts as infinite. */
    return is_vast(point) ? (Step){{ENDLESS}} : scaled(texture, difference(point, neighbour));
}

int32_t tp_cpu_gradient_lod(const Resource *texture, const tp_cpu_call *call) {
    bool has_diagonals = true;
    Step steps[2] = {step_along(texture, call, call->gradient_x, &has_diagonals),
                     step_along(texture, call, call->gradient_y, &has_diagonals)};
    double length = greater(length_of(steps[0], 1), length_of(steps[1], 1));
    if (has_diagonals)
        length = greater(length, greater(diagonal_length(steps, 1), diagonal_length(steps, -1)));
    return logarithm(length);
}
