/* Channel descriptions: which are valid, and what the driver calls them. */
#ifndef TEXPROBE_LEGACY_FORMAT_H
#define TEXPROBE_LEGACY_FORMAT_H

#include "driver.h"

#include <stdbool.h>

typedef struct {
    CUarray_format channel;
    unsigned channels;
    unsigned bits; /* of a channel */
    bool is_integer;
} Format;

/* `what` names the description in the message of a failure. */
cudaError_t tp_format_read(const struct cudaChannelFormatDesc *description, const char *what, Format *format);

/* Fails unless memory in the format `memory` can be read through a reference that is declared as `declared`.
 */
cudaError_t tp_format_match(const Format *memory, const Format *declared);

/* Fails unless `array` has this format. */
cudaError_t tp_format_match_array(const Format *format, const CUDA_ARRAY3D_DESCRIPTOR *array);

#endif
