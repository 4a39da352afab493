; A front end guessed the result's type.
target triple = "nvptx64-nvidia-cuda"
declare [4 x float] @llvm.nvvm.tex.unified.2d.v4f32.s32(i64, i32, i32)
define ptx_kernel void @k(i64 %t, ptr %o) {
  %v = call [4 x float] @llvm.nvvm.tex.unified.2d.v4f32.s32(i64 %t, i32 1, i32 2)
  %x = extractvalue [4 x float] %v, 0
  store float %x, ptr %o
  ret void
}
