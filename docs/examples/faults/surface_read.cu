// clang merges the two reads, so the second misses the write. -DWRAPPER avoids that.
#ifdef WRAPPER
#include <texprobe/device.h>
#define READ(surface) tp_surf1Dread_int(surface, 0, TP_BOUNDARY_TRAP)
#else
#define READ(surface) surf1Dread<int>(surface, 0)
#endif

extern "C" __global__ void read_write_read(int *out, cudaSurfaceObject_t surface) {
    out[0] = READ(surface);
    surf1Dwrite(6, surface, 0);
    out[1] = READ(surface);
}
