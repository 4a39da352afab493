//! Samples a layered texture: a thread for each point. ptx_host.c runs the PTX that this compiles to.
#![no_std]
#![feature(abi_ptx, stdarch_nvptx)]

use texprobe::{tex2DLayered, Handle};

#[repr(C)]
pub struct Point {
    x: f32,
    y: f32,
    layer: i32,
}

/// # Safety
///
/// `texture` is a live 2D layered texture of floats, and each array has an element for every thread.
#[no_mangle]
pub unsafe extern "ptx-kernel" fn sample(texture: Handle, points: *const Point, texels: *mut [f32; 4]) {
    let thread = core::arch::nvptx::_thread_idx_x() as usize;
    let point = &*points.add(thread);
    *texels.add(thread) = tex2DLayered(texture, point.x, point.y, point.layer);
}
