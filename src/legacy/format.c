#include "format.h"

static const struct {
    enum cudaChannelFormatKind kind;
    int bits;
    CUarray_format channel;
    const char *name;
} CHANNELS[] = {
    {cudaChannelFormatKindSigned, 8, CU_AD_FORMAT_SIGNED_INT8, "signed char"},
    {cudaChannelFormatKindSigned, 16, CU_AD_FORMAT_SIGNED_INT16, "short"},
    {cudaChannelFormatKindSigned, 32, CU_AD_FORMAT_SIGNED_INT32, "int"},
    {cudaChannelFormatKindUnsigned, 8, CU_AD_FORMAT_UNSIGNED_INT8, "unsigned char"},
    {cudaChannelFormatKindUnsigned, 16, CU_AD_FORMAT_UNSIGNED_INT16, "unsigned short"},
    {cudaChannelFormatKindUnsigned, 32, CU_AD_FORMAT_UNSIGNED_INT32, "unsigned int"},
    {cudaChannelFormatKindFloat, 16, CU_AD_FORMAT_HALF, "half"},
    {cudaChannelFormatKindFloat, 32, CU_AD_FORMAT_FLOAT, "float"},
};
enum { CHANNEL_COUNT = sizeof CHANNELS / sizeof *CHANNELS };

static const char *channel_name(CUarray_format channel) {
    for (int index = 0; index < CHANNEL_COUNT; index++)
        if (CHANNELS[index].channel == channel) return CHANNELS[index].name;
    return "a packed format";
}

/* 0 unless there are 1, 2 or 4 channels of one size. */
static unsigned count_channels(const struct cudaChannelFormatDesc *description) {
    int x = description->x, y = description->y, z = description->z, w = description->w;
    if (y == x && z == x && w == x) return 4;
    if (z != 0 || w != 0) return 0;
    return y == x ? 2 : y == 0;
}

cudaError_t tp_format_read(const struct cudaChannelFormatDesc *description, const char *what,
                           Format *format) {
    if (!description) return FAIL(cudaErrorInvalidValue, "%s is NULL.", what);
    unsigned channels = count_channels(description);
    for (int index = 0; channels && index < CHANNEL_COUNT; index++) {
        if (CHANNELS[index].kind != description->f || CHANNELS[index].bits != description->x) continue;
        *format = (Format){CHANNELS[index].channel, channels, (unsigned)description->x,
                           description->f != cudaChannelFormatKindFloat};
        return cudaSuccess;
    }
    return FAIL(
        cudaErrorInvalidChannelDescriptor,
        "%s has channels of %d, %d, %d and %d bits, of kind %d. A texel has 1, 2 or 4 channels of one "
        "size: integers of 8, 16 or 32 bits, or floats of 16 or 32.",
        what, description->x, description->y, description->z, description->w, (int)description->f);
}

cudaError_t tp_format_match(const Format *memory, const Format *declared) {
    bool widened = memory->channel == CU_AD_FORMAT_HALF && declared->channel == CU_AD_FORMAT_FLOAT;
    if (memory->channels == declared->channels && (memory->channel == declared->channel || widened))
        return cudaSuccess;
    return FAIL(
        cudaErrorInvalidValue,
        "the format is %u x %s, and the reference's channelDesc is %u x %s. Declare the reference with "
        "the memory's type.",
        memory->channels, channel_name(memory->channel), declared->channels, channel_name(declared->channel));
}

cudaError_t tp_format_match_array(const Format *format, const CUDA_ARRAY3D_DESCRIPTOR *array) {
    if (format->channel == array->Format && format->channels == array->NumChannels) return cudaSuccess;
    return FAIL(cudaErrorInvalidValue,
                "the format is %u x %s, and the array holds %u x %s. Pass the description that the array was "
                "made with.",
                format->channels, channel_name(format->channel), array->NumChannels,
                channel_name(array->Format));
}
