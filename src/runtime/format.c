#include "format.h"

#include "error.h"
#include "sized.h"

#include <cuda_runtime_api.h>
#include <string.h>

/* Older toolkits have no name for it. Their runtime refuses the number. */
#define KIND_UNORM_10_10_10_2 ((enum cudaChannelFormatKind)31)

typedef struct Row {
    tp_format_info info;
    struct cudaChannelFormatDesc linear, srgb; /* as CUDA describes it; `srgb` only where that differs */
} Row;

/* clang-format off */
#define CHANNELS(count, bits, kind)                                                                          \
    {bits, (count) > 1 ? (bits) : 0, (count) > 2 ? (bits) : 0, (count) > 3 ? (bits) : 0, cudaChannelFormatKind##kind}

#define PLAIN(name, kind, bits, count, has_srgb, cuda_kind)                                                  \
    [TP_FORMAT_##name] = {.info = {"TP_FORMAT_" #name, TP_KIND_##kind, has_srgb, count, bits, 1, 1, (size_t)(bits) / 8 * (count)}, \
                          .linear = CHANNELS(count, bits, cuda_kind)}
#define NUMBERS(name, kind, bits, has_srgb, cuda_kind)                                                       \
    PLAIN(name, kind, bits, 1, has_srgb, cuda_kind), PLAIN(name##X2, kind, bits, 2, has_srgb, cuda_kind),    \
    PLAIN(name##X4, kind, bits, 4, has_srgb, cuda_kind)
#define NORMALIZED(name, kind, bits, has_srgb, cuda_kind)                                                    \
    PLAIN(name, kind, bits, 1, has_srgb, cuda_kind##X1), PLAIN(name##X2, kind, bits, 2, has_srgb, cuda_kind##X2), \
    PLAIN(name##X4, kind, bits, 4, has_srgb, cuda_kind##X4)

/* CUDA counts the channels that are stored. A fetch of three returns four, with an alpha of 1. */
#define BLOCKS(name, kind, bytes, stored, bits, cuda_kind)                                                   \
    [TP_FORMAT_##name] = {.info = {"TP_FORMAT_" #name, TP_KIND_##kind, false, (stored) == 3 ? 4 : (stored), 0, 4, 4, bytes}, \
                          .linear = CHANNELS(stored, bits, cuda_kind)}
#define COLOUR_BLOCKS(name, bytes, cuda_kind)                                                                \
    [TP_FORMAT_##name] = {.info = {"TP_FORMAT_" #name, TP_KIND_UNORM, true, 4, 0, 4, 4, bytes},              \
                          .linear = CHANNELS(4, 8, cuda_kind), .srgb = CHANNELS(4, 8, cuda_kind##SRGB)}

static const Row formats[FORMAT_COUNT] = {
    NUMBERS(F32, FLOAT, 32, false, Float),
    NUMBERS(F16, FLOAT, 16, false, Float),
    NUMBERS(U8, UNSIGNED, 8, true, Unsigned),
    NUMBERS(S8, SIGNED, 8, false, Signed),
    NUMBERS(U16, UNSIGNED, 16, false, Unsigned),
    NUMBERS(S16, SIGNED, 16, false, Signed),
    NUMBERS(U32, UNSIGNED, 32, false, Unsigned),
    NUMBERS(S32, SIGNED, 32, false, Signed),
    NORMALIZED(UNORM8, UNORM, 8, true, UnsignedNormalized8),
    NORMALIZED(SNORM8, SNORM, 8, false, SignedNormalized8),
    NORMALIZED(UNORM16, UNORM, 16, false, UnsignedNormalized16),
    NORMALIZED(SNORM16, SNORM, 16, false, SignedNormalized16),
    [TP_FORMAT_UNORM10X3_2] = {.info = {"TP_FORMAT_UNORM10X3_2", TP_KIND_UNORM, false, 4, 0, 1, 1, 4},
                               .linear = {10, 10, 10, 2, KIND_UNORM_10_10_10_2}},
    COLOUR_BLOCKS(BC1, 8, UnsignedBlockCompressed1),
    COLOUR_BLOCKS(BC2, 16, UnsignedBlockCompressed2),
    COLOUR_BLOCKS(BC3, 16, UnsignedBlockCompressed3),
    BLOCKS(BC4, UNORM, 8, 1, 8, UnsignedBlockCompressed4),
    BLOCKS(BC4_SIGNED, SNORM, 8, 1, 8, SignedBlockCompressed4),
    BLOCKS(BC5, UNORM, 16, 2, 8, UnsignedBlockCompressed5),
    BLOCKS(BC5_SIGNED, SNORM, 16, 2, 8, SignedBlockCompressed5),
    BLOCKS(BC6H, FLOAT, 16, 3, 16, UnsignedBlockCompressed6H),
    BLOCKS(BC6H_SIGNED, FLOAT, 16, 3, 16, SignedBlockCompressed6H),
    COLOUR_BLOCKS(BC7, 16, UnsignedBlockCompressed7),
};
/* clang-format on */

const tp_format_info *tp_find_format(tp_format format) {
    return (unsigned)format < FORMAT_COUNT ? &formats[format].info : NULL;
}

void tp_channel_desc(tp_format format, bool srgb, struct cudaChannelFormatDesc *channels) {
    const Row *row = &formats[format];
    *channels = srgb && row->srgb.x ? row->srgb : row->linear;
}

bool tp_format_of(const struct cudaChannelFormatDesc *channels, tp_format *format, bool *srgb) {
    for (int index = 0; index < FORMAT_COUNT; index++) {
        const Row *row = &formats[index];
        *format = (tp_format)index;
        *srgb = row->srgb.x && memcmp(channels, &row->srgb, sizeof *channels) == 0;
        if (*srgb || memcmp(channels, &row->linear, sizeof *channels) == 0) return true;
    }
    return false;
}

size_t tp_format_count(void) {
    return FORMAT_COUNT;
}

static tp_status describe(tp_format format, tp_format_info *info, size_t info_bytes) {
    const tp_format_info *found = tp_find_format(format);
    if (!found)
        return INVALID("format is %d, and the formats are 0 to %d. Use a TP_FORMAT_ constant.", (int)format,
                       FORMAT_COUNT - 1);
    return tp_write_sized("info", info, info_bytes, found, sizeof *found);
}

tp_status tp_format_describe_sized(tp_format format, tp_format_info *info, size_t info_bytes) {
    return tp_report("tp_format_describe", describe(format, info, info_bytes));
}

size_t tp_format_bytes(tp_format format) {
    const tp_format_info *found = tp_find_format(format);
    return found ? found->block_bytes : 0;
}

size_t tp_format_channels(tp_format format) {
    const tp_format_info *found = tp_find_format(format);
    return found ? found->channels : 0;
}
