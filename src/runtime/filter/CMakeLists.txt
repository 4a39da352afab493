# Exact, cubic and differentiable sampling, as part of libtexprobe. job.h opens the design.
target_sources(texprobe_runtime_objects PRIVATE
  arrays.c gather_check.c on_cpu.c plan.c slabs.c textures.c warp.c
  float_kernels.cu gather_kernel.cu spline_kernels.cu warp_kernels.cu)
