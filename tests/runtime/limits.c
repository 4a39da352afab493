/* The edges of the device: what its limits allow can be made, and no more. */
#include "model.h"

enum { PLAIN, WRITABLE, MIPMAPPED, GATHER, USES };

/* Each size on its own, so that the texture stays small. */
static void what_the_limits_allow_can_be_made(int variant) {
    int use = variant % USES;
    tp_texture_desc base = {.shape = (tp_shape)(variant / USES),
                            .format = TP_FORMAT_U8,
                            .writable = use == WRITABLE,
                            .levels = use == MIPMAPPED ? 2 : 1,
                            .normalized_coords = use == MIPMAPPED,
                            .gather = use == GATHER};
    if ((base.shape >= TP_SHAPE_BUFFER && use != PLAIN) || (use == GATHER && base.shape != TP_SHAPE_2D))
        return;
    tp_limits limits;
    OK(tp_texture_limits(&base, &limits));
    bool cubemap = base.shape == TP_SHAPE_CUBEMAP || base.shape == TP_SHAPE_CUBEMAP_LAYERED;
    base.width = 2;
    base.height = !cubemap;
    base.depth = base.layers = 1;
    if (base.shape >= TP_SHAPE_BUFFER) base.device_data = device_memory(limits.width + 64 * limits.height);

    const size_t most[] = {limits.width, cubemap ? 1 : limits.height, limits.depth, limits.layers};
    for (int axis = 0; axis < 4; axis++) {
        if (most[axis] == 1) continue;
        tp_texture_desc desc = base;
        size_t *sizes[] = {&desc.width, &desc.height, &desc.depth, &desc.layers};
        *sizes[axis] = most[axis];
        if (desc.shape == TP_SHAPE_PITCHED_2D) desc.pitch_bytes = desc.width / 32 * 32 + 32;
        tp_texture *texture;
        tp_status status = tp_texture_create(&desc, &texture); /* the largest cubemap takes gigabytes */
        EXPECT_THAT(status == TP_OK || status == TP_ERROR_OUT_OF_MEMORY, "axis %d at %zu: %s", axis,
                    most[axis], tp_last_error());
        tp_texture_destroy(texture);

        if (desc.shape == TP_SHAPE_3D && axis == 2)
            desc.width = limits.width; /* a narrow one may be deeper */
        ++*sizes[axis];
        expect_refusal(__FILE__, __LINE__, tp_texture_create(&desc, &texture), TP_ERROR_LIMIT,
                       "this device allows at most");
    }
}

static void a_short_chain_of_levels_is_counted(int variant) {
    (void)variant;
    Model model = make_model((tp_texture_desc){.levels = 2, .normalized_coords = true});
    tp_texture *wrapper;
    OK(tp_texture_wrap_mipmapped(tp_texture_mipmapped_array(model.texture),
                                 &(tp_texture_desc){.normalized_coords = true}, &wrapper));
    EXPECT(tp_texture_level_array(wrapper, 1) && !tp_texture_level_array(wrapper, 2));
    tp_texture_destroy(wrapper);
}

/* These make CUDA calls fail on purpose, which compute-sanitizer reports. */
void test_limits(void) {
    RUN(what_the_limits_allow_can_be_made, SHAPES * USES);
    RUN(a_short_chain_of_levels_is_counted, 1);
}
