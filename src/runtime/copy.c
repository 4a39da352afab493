/* The calls that move texels: uploading, downloading and building mipmaps. */
#include "backend.h"
#include "rules.h"
#include "sized.h"

/* The default stream is the one that these calls wait for. */
static Queue queue_for(tp_stream stream) {
    return (Queue){.stream = stream, .wait = !stream};
}

static tp_status check_writing(const tp_texture *texture) {
    TRY(check_texture(texture));
    if (texture->desc.read_only)
        return INVALID(
            "the texture is read_only. Create one without that flag, over texels that may be written.");
    return TP_OK;
}

static tp_status copy(const tp_texture *texture, const tp_region *theirs, size_t region_bytes, void *data,
                      bool upload, tp_stream stream) {
    tp_region region = {0};
    CopyJob job;
    TRY(upload ? check_writing(texture) : check_texture(texture));
    if (theirs) TRY(tp_read_sized("region", &region, sizeof region, theirs, region_bytes));
    if (!data) return INVALID("data is NULL. Pass host or device memory that holds the region.");
    TRY(tp_plan_copy(&texture->desc, region, data, upload, &job));
    return backend_for(&texture->desc)->copy(texture, &job, queue_for(stream));
}

tp_status tp_texture_upload_sized(tp_texture *texture, const tp_region *region, size_t region_bytes,
                                  const void *data, tp_stream stream) {
    return tp_report("tp_texture_upload", copy(texture, region, region_bytes, (void *)data, true, stream));
}

tp_status tp_texture_download_sized(const tp_texture *texture, const tp_region *region, size_t region_bytes,
                                    void *data, tp_stream stream) {
    return tp_report("tp_texture_download", copy(texture, region, region_bytes, data, false, stream));
}

static tp_status build_mipmaps(const tp_texture *texture, tp_stream stream) {
    TRY(check_writing(texture));
    if (texture->desc.levels > 1) TRY(tp_check_reducible(&texture->desc));
    return backend_for(&texture->desc)->build_mipmaps(texture, queue_for(stream));
}

tp_status tp_texture_build_mipmaps(tp_texture *texture, tp_stream stream) {
    return tp_report("tp_texture_build_mipmaps", build_mipmaps(texture, stream));
}
