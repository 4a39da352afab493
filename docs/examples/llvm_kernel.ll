; Each thread samples one point of a layered texture. ptx_host.c runs the PTX that this becomes.
target triple = "nvptx64-nvidia-cuda"

%Point = type { float, float, i32 }

declare { float, float, float, float } @texprobe_tex_a2d_v4_f32_f32(i64, i32, float, float)
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()

define ptx_kernel void @sample(i64 %texture, ptr %points, ptr %texels) {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %from = getelementptr %Point, ptr %points, i32 %thread
  %point = load %Point, ptr %from
  %x = extractvalue %Point %point, 0
  %y = extractvalue %Point %point, 1
  %layer = extractvalue %Point %point, 2
  %texel = call { float, float, float, float } @texprobe_tex_a2d_v4_f32_f32(i64 %texture, i32 %layer, float %x, float %y)
  %to = getelementptr { float, float, float, float }, ptr %texels, i32 %thread
  store { float, float, float, float } %texel, ptr %to
  ret void
}
