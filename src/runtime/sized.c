#include "sized.h"

#include "error.h"

#include <texprobe/warp.h>

#include <string.h>

/* A field that is appended later must not land in padding, where older programs leave garbage. */
#define ENDS_WITH(type, field)                                                                               \
    _Static_assert(offsetof(type, field) + sizeof(__typeof__(((type *)0)->field)) == sizeof(type),           \
                   #type " must end without padding")
ENDS_WITH(tp_format_info, block_bytes);
ENDS_WITH(tp_texture_desc, device);
ENDS_WITH(tp_limits, data_alignment_bytes);
ENDS_WITH(tp_region, slice_pitch_bytes);
ENDS_WITH(tp_sample_desc, reserved);
ENDS_WITH(tp_resample_desc, reserved);
ENDS_WITH(tp_warp_desc, matrix);
ENDS_WITH(tp_gradients, scratch_bytes);
ENDS_WITH(tp_spline_desc, stream);

enum { LARGEST_STRUCT_BYTES = 4096 };

static tp_status check_argument(const char *name, const void *pointer, size_t bytes) {
    if (!pointer) return INVALID("%s is NULL. Pass the address of a struct.", name);
    if (bytes == 0 || bytes % sizeof(size_t) || bytes > LARGEST_STRUCT_BYTES)
        return INVALID("%s_bytes is %zu, which is the size of no version of the struct. Pass its sizeof.",
                       name, bytes);
    return TP_OK;
}

static void copy_and_pad(void *to, size_t to_bytes, const void *from, size_t from_bytes) {
    memset(to, 0, to_bytes);
    memcpy(to, from, from_bytes < to_bytes ? from_bytes : to_bytes);
}

tp_status tp_read_sized(const char *name, void *ours, size_t our_bytes, const void *theirs,
                        size_t their_bytes) {
    TRY(check_argument(name, theirs, their_bytes));
    for (size_t at = our_bytes; at < their_bytes; at++)
        if (((const unsigned char *)theirs)[at])
            return INVALID(
                "%s sets a field at byte %zu, and this libtexprobe knows only the first %zu bytes. "
                "Update the library, or leave the field zero.",
                name, at, our_bytes);
    copy_and_pad(ours, our_bytes, theirs, their_bytes);
    return TP_OK;
}

tp_status tp_write_sized(const char *name, void *theirs, size_t their_bytes, const void *ours,
                         size_t our_bytes) {
    TRY(check_argument(name, theirs, their_bytes));
    copy_and_pad(theirs, their_bytes, ours, our_bytes);
    return TP_OK;
}
