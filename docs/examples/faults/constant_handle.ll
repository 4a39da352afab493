; Some builds of LLVM crash when the handle of a texture intrinsic is a constant.
target triple = "nvptx64-nvidia-cuda"

declare { float, float, float, float } @llvm.nvvm.tex.unified.1d.v4f32.f32(i64, float)

define { float, float, float, float } @fetch(float %x) {
  %texel = call { float, float, float, float } @llvm.nvvm.tex.unified.1d.v4f32.f32(i64 1, float %x)
  ret { float, float, float, float } %texel
}
