; LLVM has intrinsics for formatted stores of 8 and 16 bits, and PTX has no such instruction.
target triple = "nvptx64-nvidia-cuda"

declare void @llvm.nvvm.sust.p.1d.i8.trap(i64, i32, i16)

define ptx_kernel void @store(i64 %surface) {
  call void @llvm.nvvm.sust.p.1d.i8.trap(i64 %surface, i32 0, i16 6)
  ret void
}
