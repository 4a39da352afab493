// tp::Texture owns a tp_texture. It moves and does not copy, and a failure throws tp::Error.
// The names are capitalized because texprobe/legacy.h gives `texture` its old meaning.
#ifndef TEXPROBE_RUNTIME_HPP
#define TEXPROBE_RUNTIME_HPP

#include "runtime.h"

#include <memory>
#include <stdexcept>

namespace tp {

class Error : public std::runtime_error {
  public:
    explicit Error(tp_status status) : std::runtime_error(tp_last_error()), status_(status) {}
    tp_status status() const noexcept {
        return status_;
    }

  private:
    tp_status status_;
};

inline void check(tp_status status) {
    if (status != TP_OK) throw Error(status);
}

class Texture {
  public:
    Texture() noexcept = default;
    explicit Texture(tp_texture *owned) noexcept : texture_(owned) {}
    explicit Texture(const tp_texture_desc &desc) : Texture(make(tp_texture_create, &desc)) {}

    static Texture create_async(const tp_texture_desc &desc) {
        return make(tp_texture_create_async, &desc);
    }
    // Leaves this empty. The destructor, in contrast, waits for the device.
    void destroy_async(tp_stream stream) {
        check(tp_texture_destroy_async(release(), stream));
    }

    static Texture wrap(cudaArray *array, const tp_texture_desc &desc = {}) {
        return make(tp_texture_wrap, array, &desc);
    }
    static Texture wrap(cudaMipmappedArray *array, const tp_texture_desc &desc) {
        return make(tp_texture_wrap_mipmapped, array, &desc);
    }
    Texture view(const tp_texture_desc &desc) const {
        return make(tp_texture_view, get(), &desc);
    }

    tp_texture *get() const noexcept {
        return texture_.get();
    }
    tp_texture *release() noexcept {
        return texture_.release();
    }
    explicit operator bool() const noexcept {
        return get() != nullptr;
    }

    unsigned long long handle() const noexcept {
        return tp_texture_handle(get());
    }
    unsigned long long surface(size_t level = 0) const noexcept {
        return tp_texture_level_surface(get(), level);
    }
    cudaArray *array(size_t level = 0) const noexcept {
        return tp_texture_level_array(get(), level);
    }
    cudaMipmappedArray *mipmapped_array() const noexcept {
        return tp_texture_mipmapped_array(get());
    }
    size_t bytes(size_t level = 0) const noexcept {
        return tp_texture_level_bytes(get(), level);
    }
    int device() const noexcept {
        return tp_texture_device(get());
    }
    CUctx_st *context() const noexcept {
        return tp_texture_context(get());
    }
    tp_texture_desc describe() const {
        tp_texture_desc desc;
        check(tp_texture_describe(get(), &desc));
        return desc;
    }

    void upload(const void *data, const tp_region &region = {}, tp_stream stream = nullptr) {
        check(tp_texture_upload(get(), &region, data, stream));
    }
    void download(void *data, const tp_region &region = {}, tp_stream stream = nullptr) const {
        check(tp_texture_download(get(), &region, data, stream));
    }
    void build_mipmaps(tp_stream stream = nullptr) {
        check(tp_texture_build_mipmaps(get(), stream));
    }
    void sample(const tp_sample_desc &desc) const {
        check(tp_sample(get(), &desc));
    }
    void resample(const tp_resample_desc &desc) const {
        check(tp_resample(get(), &desc));
    }

  private:
    struct Destroyer {
        void operator()(tp_texture *texture) const noexcept {
            tp_texture_destroy(texture);
        }
    };

    template <class Function, class... Arguments>
    static Texture make(Function function, Arguments... arguments) {
        tp_texture *made = nullptr;
        check(function(arguments..., &made));
        return Texture(made);
    }

    std::unique_ptr<tp_texture, Destroyer> texture_;
};

} // namespace tp

#endif
