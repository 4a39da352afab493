#include "deck.h"

#include "allocate.h"
#include "layout.h"

enum { FLOATS_ONE_IN = 4, UNCOMPRESSED_FORMATS = TP_FORMAT_UNORM10X3_2 + 1 };

/* Beside a format's own reading there are normalized values, and sRGB. Seamless takes the place of a mode. */
enum { READINGS = 3, FILTERS = 2, SEAMLESS = TP_ADDRESS_BORDER + 1, ADDRESS_MODES };

bool has_wrapper(Operation operation, tp_shape shape) {
    const Shape *found = tp_find_shape(shape);
    if (shape == TP_SHAPE_BUFFER)
        return operation == OPERATION_INDEX || operation == OPERATION_SIZE || operation == OPERATION_SAMPLE;
    if (found->in_place && operation >= OPERATION_SURFACE_SIZE) return false;
    switch (operation) {
    case OPERATION_GATHER: return found->axes == 2;
    case OPERATION_GATHER_OFFSET: return found->axes == 2 && !found->cubemap;
    case OPERATION_GATHER_SPARSE: return found->axes == 2 && !found->cubemap && !found->layered;
    case OPERATION_SPARSE:
    case OPERATION_LOD_SPARSE:
    case OPERATION_GRAD_SPARSE: return found->axes > 1 && !found->cubemap;
    case OPERATION_REDUCE: return !found->layered && !found->cubemap;
    case OPERATION_OFFSET:
    case OPERATION_LOD_OFFSET:
    case OPERATION_GRAD_OFFSET:
    case OPERATION_INDEX:
    case OPERATION_INDEX_LOD:
    case OPERATION_FORMATTED: return !found->cubemap;
    default: return true;
    }
}

bool uses_sampler(Operation operation, tp_shape shape) {
    return operation < OPERATION_INDEX && shape != TP_SHAPE_BUFFER;
}

/* Takes the lowest digit off a number in that base. */
static int digit(size_t *number, size_t base) {
    size_t lowest = *number % base;
    *number /= base;
    return (int)lowest;
}

/* False if the number stands for something that cannot be, or that another number stands for too. */
static bool decode(size_t number, Combination *found) {
    int reading = digit(&number, READINGS), mode = digit(&number, ADDRESS_MODES);
    found->filter = (tp_filter)digit(&number, FILTERS);
    found->format = (tp_format)digit(&number, UNCOMPRESSED_FORMATS);
    found->shape = (tp_shape)digit(&number, SHAPE_COUNT);
    found->operation = (Operation)number;
    const tp_format_info *format = tp_find_format(found->format);
    found->normalized_values = reading && holds_integers(format);
    found->srgb = reading == 2;
    found->seamless = mode == SEAMLESS;
    found->address = found->seamless ? TP_ADDRESS_CLAMP : (tp_address)mode;

    if (!has_wrapper(found->operation, found->shape)) return false;
    if (reading == 1 && !(holds_integers(format) && format->channel_bits < 32)) return false;
    if (found->srgb && !format->has_srgb) return false;
    if (!uses_sampler(found->operation, found->shape)) return !mode && !found->filter;
    if (found->seamless && !tp_find_shape(found->shape)->cubemap) return false;
    return found->filter == TP_FILTER_POINT || !holds_integers(format) || found->normalized_values;
}

Deck deck_shuffle(uint64_t seed) {
    size_t numbers =
        (size_t)OPERATION_COUNT * SHAPE_COUNT * UNCOMPRESSED_FORMATS * FILTERS * ADDRESS_MODES * READINGS;
    Deck deck = {0, allocate(numbers, sizeof(Combination))};
    Random random = {~seed};
    for (size_t number = 0; number < numbers; number++) {
        Combination combination;
        if (!decode(number, &combination)) continue;
        Combination *place = &deck.combinations[random_integer(&random, 0, (int32_t)deck.count)];
        deck.combinations[deck.count++] = *place;
        *place = combination;
    }
    return deck;
}

Combination deck_deal(const Deck *deck, uint64_t trial, Random *random) {
    if ((trial + 1) % FLOATS_ONE_IN) return deck->combinations[(trial - trial / FLOATS_ONE_IN) % deck->count];
    for (;;) {
        Combination any = deck->combinations[random_integer(random, 0, (int32_t)deck->count - 1)];
        if (tp_find_format(any.format)->kind == TP_KIND_FLOAT) return any;
    }
}

size_t deck_dealt(const Deck *deck, uint64_t trials) {
    return (size_t)smaller((int64_t)(trials - trials / FLOATS_ONE_IN), (int64_t)deck->count);
}
