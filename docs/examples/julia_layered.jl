# Samples a layered texture from a CUDA.jl kernel.
using CUDA, TexProbe

# CuTextureArray cannot be layered, so this calls the driver. Its names are in the module that defines CuArray:
# CUDA in CUDA.jl 5, and CUDA.CUDACore in 6.
const Driver = parentmodule(CuArray)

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

"The axes of `pixels` are x, y and the layer."
function upload!(array::Driver.CUarray, pixels::Array{Texel,3})::Nothing
    width, height, layers = size(pixels)
    row_bytes = width * sizeof(Texel)
    GC.@preserve pixels begin
        # Each side is a position and a level, where it is, and its pitch and height.
        from = (0, 0, 0, 0, Driver.CU_MEMORYTYPE_HOST, pointer(pixels), 0, 0, C_NULL, row_bytes, height)
        to = (0, 0, 0, 0, Driver.CU_MEMORYTYPE_ARRAY, C_NULL, 0, array, C_NULL, 0, 0)
        Driver.cuMemcpy3D_v2(Ref(Driver.CUDA_MEMCPY3D(from..., to..., row_bytes, height, layers)))
    end
    device_synchronize()  # the copy is not on the stream that kernels use
    return nothing
end

function linear_texture(array::Driver.CUarray)::UInt64
    # A CUDA_RESOURCE_DESC is a union, which Julia cannot construct. Its first word is 0 for an array.
    resource = zeros(UInt64, sizeof(Driver.CUDA_RESOURCE_DESC) ÷ 8)
    resource[2] = reinterpret(UInt64, array)
    clamped, linear = ntuple(_ -> Driver.CU_TR_ADDRESS_MODE_CLAMP, 3), Driver.CU_TR_FILTER_MODE_LINEAR
    reading = Driver.CUDA_TEXTURE_DESC(clamped, linear, 0, 1, linear, 0, 0, 0, ntuple(_ -> 0f0, 4),
                                       ntuple(_ -> Cint(0), 12))
    handle = Ref{Driver.CUtexObject}()
    GC.@preserve resource Driver.cuTexObjectCreate(handle, Ptr{Driver.CUDA_RESOURCE_DESC}(pointer(resource)),
                                                   Ref(reading), C_NULL)
    return handle[]
end

"Calls `use` with a handle. A handle keeps nothing alive, so the texture lives until the kernels have finished."
function with_layered_texture(use::Function, pixels::Array{Texel,3})
    array, texture = Ref{Driver.CUarray}(), nothing
    shape = Driver.CUDA_ARRAY3D_DESCRIPTOR(size(pixels)..., Driver.CU_AD_FORMAT_FLOAT, 4,
                                           Driver.CUDA_ARRAY3D_LAYERED)
    Driver.cuArray3DCreate_v2(array, Ref(shape))
    try
        upload!(array[], pixels)
        texture = linear_texture(array[])
        return use(texture)
    finally
        device_synchronize()
        isnothing(texture) || Driver.cuTexObjectDestroy(texture)
        Driver.cuArrayDestroy(array[])
    end
end

points = CuArray(Point[(0.23f0 * i, 0.11f0 * i, i % 8) for i in 0:255])
texels = CuArray{Texel}(undef, length(points))
with_layered_texture(reshape([Texel(4i:4i+3) for i in 0:64*64*8-1], 64, 64, 8)) do texture
    @cuda threads = length(points) sample!(texture, points, texels)
end
foreach(println, Array(texels))
