// A user's own kernels over the library's textures, through the wrappers and the C++ class.
#include "harness.h"

#include <texprobe/device.h>
#include <texprobe/runtime.hpp>

#include <utility>

namespace {

__global__ void read_write_read(tp_handle surface, int *seen) {
    seen[0] = tp_surf2Dread_int(surface, 0, 0, TP_BOUNDARY_TRAP);
    tp_surf2Dwrite_int(6, surface, 0, 0, TP_BOUNDARY_TRAP);
    seen[1] = tp_surf2Dread_int(surface, 0, 0, TP_BOUNDARY_TRAP);
}

__global__ void gather(tp_handle texture, float4 *out) {
    *out = tp_tex2Dgather_float4(texture, 1, 1, 0);
}

__global__ void store_formatted(tp_handle surface) {
    tp_surf2DwriteFormatted_float2(make_float2(0.25F, 1), surface, 0, 0, TP_BOUNDARY_TRAP);
}

// The pixel covers one texel in x and eight in y.
__global__ void fetch_stretched(tp_handle texture, float *out) {
    *out =
        tp_tex2DGrad_float(texture, 32.5F / 64, 0.5F, make_float2(1.0F / 64, 0), make_float2(0, 8.0F / 64));
}

template <class T> T *on_device(size_t count = 1) {
    return static_cast<T *>(device_memory(count * sizeof(T)));
}

template <class T> const T *on_host(const T *device, size_t count = 1) {
    return static_cast<const T *>(to_host(device, count * sizeof(T)));
}

tp_texture_desc square(size_t size, const void *data) {
    tp_texture_desc desc{};
    desc.width = desc.height = size;
    desc.data = data;
    return desc;
}

void a_read_sees_the_write_before_it(int level) {
    tp_texture_desc desc = square(2, nullptr);
    desc.format = TP_FORMAT_S32;
    desc.levels = size_t(level) + 1;
    desc.writable = desc.normalized_coords = true;
    tp_texture *texture = make_texture(desc);
    tp_region corner{};
    corner.level = size_t(level);
    corner.width = corner.height = 1;
    int texel = 5, *seen = on_device<int>(2);
    OK(tp_texture_upload(texture, &corner, &texel, nullptr));
    read_write_read<<<1, 1>>>(tp_texture_level_surface(texture, corner.level), seen);
    const int *got = on_host(seen, 2);
    EXPECT_THAT(got[0] == 5 && got[1] == 6, "read %d, then %d", got[0], got[1]);
    OK(tp_texture_download(texture, &corner, &texel, nullptr));
    EXPECT(texel == 6);
}

void a_formatted_store_rounds_floats_to_codes(int) {
    tp_texture_desc desc = square(1, nullptr);
    desc.format = TP_FORMAT_UNORM16X2;
    desc.writable = true;
    tp_texture *texture = make_texture(desc);
    uint16_t codes[2];
    store_formatted<<<1, 1>>>(tp_texture_surface(texture));
    OK(tp_texture_download(texture, nullptr, codes, nullptr));
    EXPECT_THAT(codes[0] == 16384 && codes[1] == 65535, "stored %d and %d", codes[0], codes[1]);
}

void gather_returns_four_texels(int) {
    const float texels[] = {1, 2, 3, 4};
    tp_texture_desc desc = square(2, texels);
    desc.gather = true;
    auto *out = on_device<float4>();
    gather<<<1, 1>>>(tp_texture_handle(make_texture(desc)), out);
    float4 got = *on_host(out);
    EXPECT(got.x == 3 && got.y == 4 && got.z == 2 && got.w == 1);
}

void anisotropy_keeps_stripes(int anisotropic) {
    static float stripes[64 * 64];
    for (size_t i = 0; i < COUNT(stripes); i++) stripes[i] = float(1 - i % 2);
    tp_texture_desc desc = square(64, stripes);
    desc.filter = desc.mipmap_filter = TP_FILTER_LINEAR;
    desc.normalized_coords = desc.build_mipmaps = true;
    desc.max_anisotropy = anisotropic ? 16 : 0;
    auto *out = on_device<float>();
    fetch_stretched<<<1, 1>>>(tp_texture_handle(make_texture(desc)), out);
    float got = *on_host(out);
    NEAR(got, anisotropic ? 1 : 0.5, 0.1);
}

// Returns what went wrong, because a failing test would skip the destructors.
const char *use_the_class() {
    const float texels[] = {1, 2, 3, 6};
    tp_texture_desc desc = square(2, nullptr), reading{};
    desc.levels = 2;
    desc.writable = desc.normalized_coords = reading.normalized_coords = true;
    tp::Texture first(desc), view = first.view(reading), moved;
    moved = std::move(first);
    if (first || !moved.handle() || !moved.surface(1)) return "a move"; // NOLINT(bugprone-use-after-move)
    moved.upload(texels);
    moved.build_mipmaps();
    moved = tp::Texture();

    moved = tp::Texture::create_async(desc);
    if (!moved.context() || (moved.destroy_async(nullptr), moved)) return "stream order";

    float mean = 0;
    tp::Texture::wrap(view.array(1)).download(&mean);
    if (mean != 3 || tp::Texture::wrap(view.mipmapped_array(), reading).describe().levels != 2)
        return "a wrap";
    try {
        view.sample(
            {1, texels, nullptr, nullptr, nullptr, 0, 0, &mean, nullptr, 0, TP_INTERPOLATION_DEFAULT, 0});
    } catch (const tp::Error &error) {
        return error.status() == TP_ERROR_INVALID && strstr(error.what(), "not device memory") ? nullptr
                                                                                               : "an error";
    }
    return "a throw";
}

void the_class_owns_its_texture(int) {
    const char *problem = use_the_class();
    EXPECT_THAT(!problem, "%s went wrong", problem);
}

} // namespace

void test_kernels() {
    RUN(a_read_sees_the_write_before_it, 2);
    RUN(a_formatted_store_rounds_floats_to_codes, 1);
    RUN(gather_returns_four_texels, 1);
    RUN(anisotropy_keeps_stripes, 2);
    RUN(the_class_owns_its_texture, 1);
}
