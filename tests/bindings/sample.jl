# What CUDA.jl would make of the example's kernel, without CUDA.jl. Like its arrays, this keeps accesses aligned.
TexProbe.Assembly.@asm thread_index "mov.u32 \$0, %tid.x;" "=r"

function sample(texture::UInt64, points::Ptr{Point}, texels::Ptr{Texel})
    i = thread_index() + 1
    texel = @inline sample_point(texture, Core.Intrinsics.pointerref(points, i, 4))
    Core.Intrinsics.pointerset(texels, texel, i, 4)
    return nothing
end

show_kernel(sample, Tuple{UInt64,Ptr{Point},Ptr{Texel}})
