/* The table of formats. Texels are stored in blocks: 4 x 4 of them in a compressed format, and one in any
 * other. Sizes in bytes are computed from blocks alone, so that no other file has a case for compression. */
#ifndef TEXPROBE_RUNTIME_FORMAT_H
#define TEXPROBE_RUNTIME_FORMAT_H

#include <texprobe/runtime.h>

#ifdef __cplusplus
extern "C" {
#endif

#define FORMAT_COUNT (TP_FORMAT_BC7 + 1)

struct cudaChannelFormatDesc;

/* NULL for a value outside the enum. */
const tp_format_info *tp_find_format(tp_format format);

/* CUDA's name for a format that exists. `srgb` matters only to compressed formats, where it is part of the
 * name. */
void tp_channel_desc(tp_format format, bool srgb, struct cudaChannelFormatDesc *channels);

/* The other way round. False if there is no such format. */
bool tp_format_of(const struct cudaChannelFormatDesc *channels, tp_format *format, bool *srgb);

static inline bool is_compressed(const tp_format_info *format) {
    return format->block_width > 1;
}

/* Whether a fetch returns its channels as integers, unless it is asked not to. */
static inline bool holds_integers(const tp_format_info *format) {
    return format->kind == TP_KIND_UNSIGNED || format->kind == TP_KIND_SIGNED;
}

static inline bool is_signed(const tp_format_info *format) {
    return format->kind == TP_KIND_SIGNED || format->kind == TP_KIND_SNORM;
}

/* The CPU reads a channel, or a packed texel, in one load. */
static inline size_t cpu_alignment(const tp_format_info *format) {
    return format->channel_bits ? format->channel_bits / 8 : format->block_bytes;
}

/* The bytes of a row of blocks that covers `width` texels, and how many such rows cover `height`. */
static inline size_t row_bytes_for(const tp_format_info *format, size_t width) {
    return (width + format->block_width - 1) / format->block_width * format->block_bytes;
}

static inline size_t rows_for(const tp_format_info *format, size_t height) {
    return (height + format->block_height - 1) / format->block_height;
}

#ifdef __cplusplus
}
#endif

#endif
