#include "gather_check.h"

#include "../gpu/driver.h"
#include "kernels.h"

#include <pthread.h>

enum { MAX_DEVICES = 64, PITCH_BYTES = TRIAL_SIDE * sizeof(unsigned), TEXEL_ALIGNMENT = 512 };

typedef enum Finding { UNKNOWN, WORKS, FAILS } Finding;

/* Leaves no allocation behind, since freeing one would wait for all the device's work. */
static Finding try_gather(tp_shape shape, tp_stream stream) {
    unsigned texels[TRIAL_SIDE * TRIAL_SIDE], mistakes = 1;
    for (unsigned i = 0; i < TRIAL_SIDE * TRIAL_SIDE; i++) texels[i] = i;
    char *memory;
    if (!succeeded(tp_find_trial_memory((void **)&memory))) return UNKNOWN;
    char *rows = memory + TEXEL_ALIGNMENT - (uintptr_t)memory % TEXEL_ALIGNMENT;
    tp_texture_desc desc = {.shape = shape,
                            .format = TP_FORMAT_U32,
                            .width = TRIAL_SIDE,
                            .height = TRIAL_SIDE,
                            .pitch_bytes = PITCH_BYTES,
                            .stream = stream};
    *(shape == TP_SHAPE_2D ? &desc.data : &desc.device_data) = rows;
    tp_texture *texture = NULL;
    bool ran =
        succeeded(cudaMemcpyAsync(rows, texels, sizeof texels, cudaMemcpyHostToDevice, stream)) &&
        tp_texture_create_async(&desc, &texture) == TP_OK &&
        succeeded(tp_launch_trial(tp_texture_handle(texture), stream)) &&
        succeeded(cudaMemcpyAsync(&mistakes, memory, sizeof mistakes, cudaMemcpyDeviceToHost, stream)) &&
        succeeded(cudaStreamSynchronize(stream));
    (void)tp_texture_destroy_async(texture, stream);
    return !ran ? UNKNOWN : mistakes ? FAILS : WORKS;
}

bool tp_gather_works(tp_shape shape, int device) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static _Atomic Finding findings[MAX_DEVICES][2];
    if (device >= MAX_DEVICES) return false;
    _Atomic Finding *finding = &findings[device][shape == TP_SHAPE_2D];
    cudaStream_t stream;
    /* A thread that finds another at it reads without a gather this once. */
    if (*finding != UNKNOWN || pthread_mutex_trylock(&lock) != 0) return *finding == WORKS;
    if (succeeded(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking))) {
        *finding = try_gather(shape, stream);
        succeeded(cudaStreamDestroy(stream));
    }
    pthread_mutex_unlock(&lock);
    return *finding == WORKS;
}
