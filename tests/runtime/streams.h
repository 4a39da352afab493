/* Streams that are busy for as long as a test wants, so that no test depends on how long something takes. */
#ifndef TEXPROBE_TESTS_RUNTIME_STREAMS_H
#define TEXPROBE_TESTS_RUNTIME_STREAMS_H

#include "harness.h"

/* Non-blocking. */
cudaStream_t make_stream(void);

/* Holds up `stream` until the gate is opened, or for five seconds. There is one gate. */
void close_gate(cudaStream_t stream);

/* Returns whether it was still closed, and so whether nothing had waited for the stream. */
bool open_gate(void);

/* Has it open by itself in a moment, for a call that is meant to wait. */
void open_gate_soon(void);

#endif
