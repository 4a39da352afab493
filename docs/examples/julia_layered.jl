# Samples a layered texture from a CUDA.jl kernel.
using CUDA, TexProbe

const Texel = NTuple{4,Float32}
const Point = Tuple{Float32,Float32,Int32}

function sample_point(texture::UInt64, point::Point)::Texel
    x, y, layer = point  # all three start at zero
    return tex2DLayered(Texel, texture, x, y, layer)
end

function sample!(texture::UInt64, points::CuDeviceVector{Point}, texels::CuDeviceVector{Texel})::Nothing
    i = threadIdx().x
    @inbounds texels[i] = sample_point(texture, points[i])
    return nothing
end

"CuTextureArray cannot be layered, so this calls the driver. The axes of `pixels` are x, y and the layer."
function layered_array(pixels::Array{Texel,3})::CUDA.CUarray
    array = Ref{CUDA.CUarray}()
    shape = CUDA.CUDA_ARRAY3D_DESCRIPTOR(size(pixels)..., CUDA.CU_AD_FORMAT_FLOAT, 4, CUDA.CUDA_ARRAY3D_LAYERED)
    CUDA.cuArray3DCreate_v2(array, Ref(shape))
    GC.@preserve pixels CUDA.unsafe_copy3d!(reinterpret(CUDA.CuArrayPtr{Texel}, array[]), CUDA.ArrayMemory,
                                            pointer(pixels), CUDA.HostMemory, size(pixels)...)
    return array[]
end

function linear_texture(array::CUDA.CUarray)::UInt64
    # A CUDA_RESOURCE_DESC is a union, which Julia cannot construct. Its first word is 0 for an array.
    resource = zeros(UInt64, sizeof(CUDA.CUDA_RESOURCE_DESC) ÷ 8)
    resource[2] = reinterpret(UInt64, array)
    clamped, linear = ntuple(_ -> CUDA.CU_TR_ADDRESS_MODE_CLAMP, 3), CUDA.CU_TR_FILTER_MODE_LINEAR
    reading = CUDA.CUDA_TEXTURE_DESC(clamped, linear, 0, 1, linear, 0, 0, 0, ntuple(_ -> 0f0, 4),
                                     ntuple(_ -> Cint(0), 12))
    handle = Ref{CUDA.CUtexObject}()
    GC.@preserve resource CUDA.cuTexObjectCreate(handle, Ptr{CUDA.CUDA_RESOURCE_DESC}(pointer(resource)),
                                                 Ref(reading), C_NULL)
    return handle[]
end

array = layered_array(reshape([Texel(4i:4i+3) for i in 0:64*64*8-1], 64, 64, 8))
texture = linear_texture(array)
points = CuArray(Point[(0.23f0 * i, 0.11f0 * i, i % 8) for i in 0:255])
texels = CuArray{Texel}(undef, length(points))
@cuda threads = length(points) sample!(texture, points, texels)
foreach(println, Array(texels))
CUDA.cuTexObjectDestroy(texture)
CUDA.cuArrayDestroy(array)
