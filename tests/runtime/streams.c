#include "streams.h"

#include <stdatomic.h>
#include <threads.h>

static atomic_int milliseconds_left;

cudaStream_t make_stream(void) {
    cudaStream_t stream;
    CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return stream;
}

static void wait_at_gate(void *unused) {
    (void)unused;
    while (atomic_fetch_sub(&milliseconds_left, 1) > 0)
        thrd_sleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
}

void close_gate(cudaStream_t stream) {
    milliseconds_left = 5000;
    CUDA(cudaLaunchHostFunc(stream, wait_at_gate, NULL));
}

bool open_gate(void) {
    return atomic_exchange(&milliseconds_left, 0) > 0;
}

void open_gate_soon(void) {
    milliseconds_left = 100;
}
