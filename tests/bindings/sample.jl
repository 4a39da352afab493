# What CUDA.jl would make of the example's kernel, without CUDA.jl.
TexProbe.Assembly.@asm thread_index "mov.u32 \$0, %tid.x;" "=r"

function sample(texture::UInt64, points::Ptr{Point}, texels::Ptr{Texel})
    i = thread_index() + 1
    unsafe_store!(texels, @inline(sample_point(texture, unsafe_load(points, i))), i)
    return nothing
end

show_kernel(sample, Tuple{UInt64,Ptr{Point},Ptr{Texel}})
