/* Makes the wrong call that its argument names. */
#include <texprobe/host.h>
#include <texprobe/runtime.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static tp_texture *create(tp_shape shape, size_t layers, bool writable) {
    tp_texture_desc desc = {
        .shape = shape, .width = 4, .height = 3, .layers = layers, .writable = writable, .on_cpu = true};
    tp_texture *texture;
    if (tp_texture_create(&desc, &texture) != TP_OK) exit(1);
    return texture;
}

#define IF(mistake) if (argc > 1 && strcmp(argv[1], mistake) == 0)

int main(int argc, char **argv) {
    tp_texture *image = create(TP_SHAPE_2D, 0, true), *gone = create(TP_SHAPE_2D, 0, false);
    tp_handle texture = tp_texture_handle(image), surface = tp_texture_surface(image),
              stale = tp_texture_handle(gone);
    tp_handle stack = tp_texture_surface(create(TP_SHAPE_2D_LAYERED, 2, true)),
              none = tp_texture_surface(gone);
    tp_texture_destroy(gone);
    tp_surf2Dread_float(surface, 12, 2, TP_BOUNDARY_TRAP);
    tp_tex1D_float(texture, 0);
    puts("before");

    IF("beyond") tp_surf2Dread_float(surface, 16, 2, TP_BOUNDARY_TRAP);
    IF("above") tp_surf2Dwrite_float(1, surface, 0, -1, TP_BOUNDARY_TRAP);
    IF("layer") tp_surf2DLayeredread_float(stack, 4, 1, 2, TP_BOUNDARY_TRAP);
    IF("misaligned") tp_surf2DAdd_int(1, surface, 1, 0, TP_BOUNDARY_ZERO);
    IF("gpu") tp_tex2D_float(1, 0, 0);
    IF("zero") tp_surf2Dread_float(none, 0, 0, TP_BOUNDARY_ZERO);
    IF("destroyed") tp_tex2D_float(stale, 0, 0);
    IF("replaced") create(TP_SHAPE_2D, 0, false), tp_tex2D_float(stale, 0, 0);
    IF("surface") tp_tex2D_float(surface, 0, 0);
    IF("shape") tp_tex3D_float(texture, 0, 0, 0);
    IF("row") tp_tex1DOffset_float4(texture, 0, -1);
    IF("buffer") tp_tex1Dfetch_float(texture, 0);
    return 0;
}
