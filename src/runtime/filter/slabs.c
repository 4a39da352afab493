#include "slabs.h"

#include "../gpu/bounds.h"
#include "gather_check.h"
#include "types.h"

/* Below this many results, making a texture takes longer than it can save. */
enum { LEAST_RESULTS = 1 << 24 };

static bool repays(const WarpJob *job) {
    double results = 1;
    for (int i = 0; i < INDICES; i++) results *= job->extent[i];
    return results * job->taps >= 2 * LEAST_RESULTS;
}

/* Sets the job's `rows`, and returns how many there are in all; 0 if the image is no stack of rows. */
static long long count_rows(WarpJob *job, const int extent[INDICES]) {
    const ptrdiff_t *stride = job->image.stride, pitch = stride[Y], most = SLAB_STEP * MAX_SLABS;
    long long rows = 1;
    if (stride[X] != 1 || pitch < extent[X]) return 0;
    for (int i = Y; i < INDICES; i++) {
        if (extent[i] == 1) continue;
        if (stride[i] < 0 || stride[i] % pitch || stride[i] / pitch > most) return 0;
        job->rows[i] = (int)(stride[i] / pitch);
        rows += (long long)job->rows[i] * (extent[i] - 1);
    }
    return rows <= most ? rows : 0;
}

/* Asked beforehand, because a refusal would replace the thread's last error. */
static bool is_allowed(const tp_texture_desc *slab, int device) {
    tp_limits limits;
    return tp_gpu_limits(device, slab, &limits) == TP_OK && slab->width <= limits.width &&
           SLAB_ROWS <= limits.height && slab->pitch_bytes <= limits.pitch_bytes &&
           slab->pitch_bytes % limits.pitch_alignment_bytes == 0 &&
           (uintptr_t)slab->device_data % limits.data_alignment_bytes == 0;
}

void tp_slabs_open(Slabs *slabs, WarpJob *job, const int image_extent[INDICES], int device,
                   tp_stream stream) {
    long long rows = repays(job) ? count_rows(job, image_extent) : 0;
    size_t bytes = (size_t)TYPE_BYTES(job->image.type);
    tp_texture_desc slab = {.shape = TP_SHAPE_PITCHED_2D,
                            .format = bytes == 4   ? TP_FORMAT_U32
                                      : bytes == 2 ? TP_FORMAT_U16
                                                   : TP_FORMAT_U8,
                            .width = (size_t)image_extent[X],
                            .device_data = job->image.data,
                            .pitch_bytes = (size_t)job->image.stride[Y] * bytes,
                            .stream = stream};
    if (!rows || !is_allowed(&slab, device) || !tp_gather_works(TP_SHAPE_PITCHED_2D, device)) return;
    for (;; rows -= SLAB_STEP) {
        slab.height = (size_t)(rows < SLAB_ROWS ? rows : SLAB_ROWS);
        if (tp_texture_create_async(&slab, &slabs->textures[slabs->count]) != TP_OK) return;
        job->handles[slabs->count] = tp_texture_handle(slabs->textures[slabs->count]);
        slabs->count++;
        if (rows <= SLAB_ROWS) break;
        slab.device_data = (const char *)slab.device_data + SLAB_STEP * slab.pitch_bytes;
    }
    job->reader = READ_SLABS;
    job->slab_count = slabs->count;
}

void tp_slabs_close(Slabs *slabs, tp_stream stream) {
    while (slabs->count) (void)tp_texture_destroy_async(slabs->textures[--slabs->count], stream);
}
