using InteractiveUtils: code_llvm
using TexProbe

@inline load(::Type{T}, base, offset) where {T} = Core.Intrinsics.pointerref(Ptr{T}(base + offset), 1, sizeof(T))
@inline store(value::T, base, offset) where {T} = Core.Intrinsics.pointerset(Ptr{T}(base + offset), value, 1, sizeof(T))

function show_kernel(kernel, types)
    code_llvm(stdout, kernel, types; debuginfo = :none, dump_module = true)
end

