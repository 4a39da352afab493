/* Prints 15.0390625, as a GPU does. Exact weights would give 15. */
#include <texprobe/host.h>
#include <texprobe/runtime.h>

#include <stdio.h>

int main(void) {
    const float texels[] = {10, 20, 30, 40};
    tp_texture_desc desc = {
        .width = 2, .height = 2, .filter = TP_FILTER_LINEAR, .data = texels, .on_cpu = true};
    tp_texture *texture;
    if (tp_texture_create(&desc, &texture) != TP_OK) {
        fprintf(stderr, "%s\n", tp_last_error());
        return 1;
    }
    printf("%.9g\n", tp_tex2D_float(tp_texture_handle(texture), 0.8F, 0.6F));
    tp_texture_destroy(texture);
    return 0;
}
