# tex2DLayered<float4> for Julia, from the answer of `texprobe inspect`. Running it prints its LLVM IR.
using InteractiveUtils: code_llvm

function tex2d_layered(texture::UInt64, x::Float32, y::Float32, layer::Int32)::NTuple{4,Float32}
    Base.llvmcall((raw"""
        declare { float, float, float, float } @llvm.nvvm.tex.unified.2d.array.v4f32.f32(i64, i32, float, float)

        define [4 x float] @entry(i64 %texture, float %x, float %y, i32 %layer) alwaysinline {
          %result = call { float, float, float, float } @llvm.nvvm.tex.unified.2d.array.v4f32.f32(i64 %texture, i32 %layer, float %x, float %y)
          %r = extractvalue { float, float, float, float } %result, 0
          %g = extractvalue { float, float, float, float } %result, 1
          %b = extractvalue { float, float, float, float } %result, 2
          %a = extractvalue { float, float, float, float } %result, 3
          %t1 = insertvalue [4 x float] undef, float %r, 0
          %t2 = insertvalue [4 x float] %t1, float %g, 1
          %t3 = insertvalue [4 x float] %t2, float %b, 2
          %t4 = insertvalue [4 x float] %t3, float %a, 3
          ret [4 x float] %t4
        }""", "entry"), NTuple{4,Float32}, Tuple{UInt64,Float32,Float32,Int32}, texture, x, y, layer)
end

code_llvm(tex2d_layered, (UInt64, Float32, Float32, Int32); dump_module=true, raw=true)
