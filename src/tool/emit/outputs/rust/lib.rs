//! CUDA's texture and surface calls as inline PTX, for kernels that are built for `nvptx64-nvidia-cuda`.
//!
//! Functions have the names and the arguments of CUDA C++. One that has several element types takes the type
//! as its parameter, and a trait of the same name lists them. A vector is an array.
//!
//! For any other target the crate builds too, so that host and device can share a source, and a call panics.
#![no_std]
#![cfg_attr(target_arch = "nvptx64", feature(asm_experimental_arch))]
#![cfg_attr(not(target_arch = "nvptx64"), allow(unused_variables))]
// The names and the arguments are CUDA's, and labels in PTX are local to their braces.
#![allow(non_snake_case, non_camel_case_types, non_upper_case_globals, named_asm_labels)]
#![allow(clippy::too_many_arguments, clippy::type_complexity)]

/// A texture object or a surface object: a `CUtexObject`, a `CUsurfObject`, or a handle from libtexprobe.
pub type Handle = u64;

#[cfg(target_arch = "nvptx64")]
macro_rules! on_gpu {
    ($($code:tt)*) => {{ $($code)* }};
}
#[cfg(not(target_arch = "nvptx64"))]
macro_rules! on_gpu {
    ($($code:tt)*) => { panic!("texprobe's functions run on the GPU: call them from a kernel for nvptx64") };
}

mod instructions;
