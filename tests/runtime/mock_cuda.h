/* A stand-in for CUDA with two GPUs, linked in place of the CUDA runtime and of our kernels. It keeps what
 * the real one would have kept, so that a test can ask where a call ran and what is still allocated. Using an
 * object in another context than its own fails the test. Not for more than one thread. */
#ifndef TEXPROBE_TESTS_RUNTIME_MOCK_CUDA_H
#define TEXPROBE_TESTS_RUNTIME_MOCK_CUDA_H

#include <cuda_runtime_api.h>
#include <stdbool.h>

enum { MOCK_DEVICES = 2, NO_DEVICE = -1 };

typedef struct MockDevice {
    bool started;
    bool busy;           /* no event of it has come yet */
    int arrays, objects; /* live now. The objects are texture objects, surfaces and events */
    int most_arrays;     /* beyond which it is out of memory; 0 is no limit */
    int stalls, launches, engine_copies, kernel_copies, event_waits;
    _Alignas(512) char memory[4096];
} MockDevice;

extern MockDevice mock_devices[MOCK_DEVICES];

/* The device of the thread's current context. Each has one context, and one stream. */
int mock_current_device(void);
void mock_set_device(int device);
cudaStream_t mock_stream(int device);

#endif
