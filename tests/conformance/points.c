#include "points.h"

#include "support/random.h"

#include <math.h>
#include <string.h>
#include <surface_types.h>

typedef struct {
    const Meaning *meaning;
    const Setup *setup;
    const Image *image;
    uint64_t state;
} Draw;

static uint32_t draw_bits(Draw *draw) {
    return (uint32_t)random_bits(&draw->state);
}

static int below(Draw *draw, int limit) {
    return (int)random_below(&draw->state, (size_t)limit);
}

static double either_sign(Draw *draw, double value) {
    return below(draw, 2) ? value : -value;
}

/* A place in a row of texels, on neither an edge nor a centre. */
static double draw_place(Draw *draw, int size, int margin) {
    static const double fractions[] = {0.125, 0.25, 0.375, 0.625, 0.75, 0.875};
    int texel = margin + below(draw, size - 2 * margin);
    return texel + fractions[below(draw, COUNT(fractions))];
}

/* Far enough inside a face or a tile, the four texels round a point are in it at every level. */
enum { MARGIN = 1 << (MOST_LEVELS - 1) };

static void draw_coordinates(Draw *draw, Point *point) {
    const Image *image = draw->image;
    if (image->shape->is_cube) {
        double length = 1 + below(draw, 16) / 8.0;
        for (int axis = 0; axis < 3; axis++)
            point->at[axis] = length * (2 * draw_place(draw, image->size[0], MARGIN) / image->size[0] - 1);
        int major = below(draw, 3);
        point->at[major] = either_sign(draw, length);
        return;
    }
    for (int axis = 0; axis < image->shape->axes; axis++) {
        int size = image->size[axis], tile = image->tile[axis];
        double place = image->is_sparse ? draw_place(draw, tile, MARGIN) : draw_place(draw, size, -1);
        if (image->is_sparse) place += tile * below(draw, size / tile);
        point->at[axis] = image_is_normalized(image) ? place / size : place;
    }
}

/* One component decides the level, and the others are too small to. Or two of one gradient together reach a
 * level that neither would alone, which shows if they are dealt to different gradients. */
static void draw_gradients(Draw *draw, Point *point) {
    const Image *image = draw->image;
    bool is_cube = image->shape->is_cube;
    int axes = is_cube ? 3 : image->shape->axes, major = major_axis(point);
    double texels = exp2(below(draw, image->levels)), unit[3] = {0};
    for (int axis = 0; axis < axes; axis++)
        unit[axis] = is_cube ? 2 * fabs(point->at[major]) / image->size[0] : 1.0 / image->size[axis];
    for (int i = 0; i < 2; i++) {
        for (int axis = 0; axis < axes; axis++)
            point->gradients[i][axis] = either_sign(draw, texels * unit[axis] * (1 + below(draw, 64)) / 2048);
        point->gradients[i][3] = 100 + i; /* no shape has this axis */
    }
    double *gradient = point->gradients[below(draw, 2)];
    int axis = is_cube ? (major + 1 + below(draw, 2)) % 3 : below(draw, axes);
    if (!is_cube && axes > 1 && below(draw, 3) == 0) {
        int other = (axis + 1) % axes;
        texels *= 0.625;
        gradient[other] = either_sign(draw, texels * unit[other]);
    }
    gradient[axis] = either_sign(draw, texels * unit[axis]);
}

/* A quarter of the points lie outside a surface, unless that would trap. */
static void draw_indices(Draw *draw, Point *point) {
    const Image *image = draw->image;
    int axes = image->shape->axes;
    for (int axis = 0; axis < axes; axis++)
        point->at[axis] = below(draw, image_size(image, (int)point->level, axis));
    if (draw->meaning->on_surface && (int)point->selector != cudaBoundaryModeTrap && below(draw, 4) == 0) {
        int axis = below(draw, axes), distance = below(draw, 5);
        point->at[axis] = below(draw, 2) ? image->size[axis] + distance : -1 - distance;
    }
    if (meaning_is_raw(draw->meaning)) point->at[0] *= (double)format_bytes(image->format);
}

/* For a formatted store: some that fit a narrow channel, and some that saturate it. */
static double draw_channel(Draw *draw, Format value) {
    if (value.kind != CHANNEL_FLOAT) {
        uint32_t bits = draw_bits(draw);
        return floor(ldexp(channel_read(value, &bits, 0), below(draw, 2) ? -24 : 0));
    }
    for (;;) {
        double channel = (below(draw, 1536) - 256) / 1024.0; /* exact as a half */
        if (fabs(255 * channel - rint(255 * channel)) < 0.35) return channel;
    }
}

static void draw_value(Draw *draw, Point *point) {
    for (size_t i = 0; i < sizeof point->value.bytes; i++)
        point->value.bytes[i] = (unsigned char)draw_bits(draw);
    Format value = draw->meaning->value;
    for (int i = 0; draw->meaning->operation == OPERATION_WRITE_FORMATTED && i < value.channels; i++)
        channel_write(value, point->value.bytes, i, draw_channel(draw, value));
}

static Point draw_point(Draw *draw, int selector) {
    const Meaning *meaning = draw->meaning;
    const Image *image = draw->image;
    const Shape *shape = image->shape;
    bool is_sampled = meaning->operation == OPERATION_SAMPLE || meaning->operation == OPERATION_GATHER;
    Point point = {.selector = selector};
    if (shape->axes < 3)
        point.layer = below(draw, image->size[2] / (shape->is_cube && is_sampled ? FACES : 1));
    if (meaning->modifiers & WITH_LEVEL) {
        point.level = below(draw, image->levels);
        if (is_sampled) point.level += either_sign(draw, 0.25);
    }
    if (is_sampled)
        draw_coordinates(draw, &point);
    else
        draw_indices(draw, &point);
    if (meaning->modifiers & WITH_GRADIENTS) draw_gradients(draw, &point);
    for (int axis = 0; meaning->modifiers & WITH_OFFSET && axis < shape->axes; axis++)
        point.offset[axis] = below(draw, 16) - 8;
    draw_value(draw, &point);
    return point;
}

/* Zero is left out: it is a first layer or level, and also every argument that the call lacks. */
static bool has_equal_arguments(const Point *point) {
    enum { NUMBERS = offsetof(Point, selector) / sizeof(double) };
    double numbers[NUMBERS];
    memcpy(numbers, point, sizeof numbers);
    for (size_t i = 0; i < NUMBERS; i++)
        for (size_t k = 0; k < i; k++)
            if (numbers[i] != 0 && numbers[i] == numbers[k]) return true;
    return false;
}

/* Two stores to one texel would race. Reductions are meant to. */
static bool would_race(const Draw *draw, const Point *points, int count) {
    Operation operation = draw->meaning->operation;
    Texel texel, earlier;
    if (operation != OPERATION_WRITE && operation != OPERATION_WRITE_FORMATTED) return false;
    if (!formula_target(draw->meaning, draw->image, &points[count], &texel)) return false;
    for (int i = 0; i < count; i++)
        if (formula_target(draw->meaning, draw->image, &points[i], &earlier) &&
            memcmp(&texel, &earlier, sizeof texel) == 0)
            return true;
    return false;
}

void points_draw(const Meaning *meaning, const Setup *setup, int selector, Point points[POINTS]) {
    Draw draw = {meaning, setup, &setup->image, .state = (uint64_t)selector + 1};
    for (int count = 0; count < POINTS;) {
        points[count] = draw_point(&draw, selector);
        if (!has_equal_arguments(&points[count]) && !would_race(&draw, points, count)) count++;
    }
}

typedef struct {
    Format type; /* has no channels unless the parameter is a known one, of ints or floats */
    double numbers[4];
} Argument;

static Argument find_argument(const Point *point, const Declaration *parameter) {
    const struct {
        const char *name;
        const double *numbers;
        unsigned count;
    } known[] = {
        {"x", &point->at[0], 1},
        {"y", &point->at[1], 1},
        {"z", &point->at[2], 1},
        {"layer", &point->layer, 1},
        {"face", &point->layer, 1},
        {"layerface", &point->layer, 1},
        {"level", &point->level, 1},
        {"dPdx", point->gradients[0], 4},
        {"dPdy", point->gradients[1], 4},
        {"offsetX", &point->offset[0], 1},
        {"offsetY", &point->offset[1], 1},
        {"offsetZ", &point->offset[2], 1},
        {"comp", &point->selector, 1},
        {"mode", &point->selector, 1},
        {"boundaryMode", &point->selector, 1},
    };
    Argument argument = {0};
    Type type;
    if (!type_parse(parameter->type, &type) || machines[type_field_machine(type)].bits != 32) return argument;
    for (size_t i = 0; i < COUNT(known); i++) {
        if (!equal(known[i].name, parameter->name) || type_field_count(type) > known[i].count) continue;
        argument.type = (Format){type.scalar->kind == SCALAR_FLOAT ? CHANNEL_FLOAT : CHANNEL_SIGNED, 32,
                                 (int)type_field_count(type)};
        memcpy(argument.numbers, known[i].numbers, known[i].count * sizeof(double));
    }
    return argument;
}

static bool is_residency(const Declaration *parameter) {
    return equal(parameter->type, "bool*") && equal(parameter->name, "isResident");
}

const char *point_pack(const Function *function, const Point *point, uint64_t handle, Call *call) {
    memset(call, POISON, sizeof *call);
    Slot *slot = call->arguments;
    for (const Declaration *parameter = function->parameters; parameter->name; parameter++, slot++) {
        Argument argument = find_argument(point, parameter);
        if (argument.type.channels)
            for (int i = 0; i < argument.type.channels; i++)
                channel_write(argument.type, slot->bytes, i, argument.numbers[i]);
        else if (equal(parameter->type, "texture") || equal(parameter->type, "surface"))
            memcpy(slot->bytes, &handle, sizeof handle);
        else if (equal(parameter->name, "val"))
            *slot = point->value;
        else if (!is_residency(parameter))
            return parameter->name;
    }
    return NULL;
}

const Slot *call_residency(const Function *function, const Call *call) {
    for (int i = 0; function->parameters[i].name; i++)
        if (is_residency(&function->parameters[i])) return &call->arguments[i];
    return NULL;
}

const char *point_print(Arena *arena, const Function *function, const Point *point) {
    Text text = {.arena = arena};
    for (const Declaration *parameter = function->parameters; parameter->name; parameter++) {
        Argument argument = find_argument(point, parameter);
        if (!argument.type.channels) continue;
        text_add(&text, "%s%s =", text.size ? ", " : "", parameter->name);
        for (int i = 0; i < argument.type.channels; i++) text_add(&text, " %g", argument.numbers[i]);
    }
    return text_string(&text);
}
