/* Calls the runtime where it needs no GPU: a texture without a width is refused. */
#include <stdio.h>
#include <texprobe/runtime.h>

int main(void) {
    tp_texture_desc desc = {.shape = TP_SHAPE_2D, .format = TP_FORMAT_F32, .height = 4};
    if (tp_texture_check(&desc) == TP_OK) return 1;
    puts(tp_last_error());
    return 0;
}
