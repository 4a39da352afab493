"""grid_sample, a drop-in for torch.nn.functional's.

libtexprobe gets the tensors' addresses, strides and stream, and nothing is compiled against torch, so one
build serves every version from 2.4 on. Two operators, forward and backward, make the call known to autograd,
torch.compile, export and vmap. A call that concerns none of those goes past them, which costs far less.
"""

# torch is not installed where the types are checked.
# mypy: disable-error-code="misc"
from __future__ import annotations

import functools
import warnings
from typing import Any

import torch

from . import _arrays as arrays
from . import _warp as warp
from ._library import library, native
from ._tensors import TYPES, pack_gradients, refuse_second_derivative, scratch_for

__all__ = ["grid_sample"]

Shape = tuple[int, ...]
Layout = tuple[Shape, Any, Shape]  # a tensor's shape, dtype and strides

if not hasattr(torch.library, "register_fake"):
    raise ImportError(f"texprobe.torch needs torch 2.4 or later, and this is {torch.__version__}. Update it.")

MODES = {"bilinear": warp.LINEAR, "nearest": warp.NEAREST, "bicubic": warp.BICUBIC}
PADDINGS = {"zeros": warp.BORDER, "border": warp.CLAMP, "reflection": warp.MIRROR, "wrap": warp.WRAP}
PLAIN = (torch.Tensor, torch.nn.Parameter)
TORCH: Any = arrays.LIBRARIES[torch.Tensor]


def grid_sample(
    input: Any,
    grid: Any,
    mode: str = "bilinear",
    padding_mode: str = "zeros",
    align_corners: bool | None = None,
) -> Any:
    """`input`, of shape (N, C, H, W) or (N, C, D, H, W), at the points of `grid`, whose last axis is x, y and
    z from -1 to 1.

    Beyond torch's own: padding_mode="wrap", "bicubic" in 3D, and a grid of another dtype than the input. An
    integer input keeps its dtype under "nearest", and otherwise gives floats.
    """
    if mode not in MODES:
        raise ValueError(f"mode is {mode!r}. Use 'bilinear', 'nearest' or 'bicubic'.")
    if padding_mode not in PADDINGS:
        raise ValueError(f"padding_mode is {padding_mode!r}. Use 'zeros', 'border', 'reflection' or 'wrap'.")
    if align_corners is None and not torch.compiler.is_compiling():
        warnings.warn(
            "align_corners is not given, and is False by default, as in torch since 1.3.0.", stacklevel=2
        )
    if not isinstance(input, torch.Tensor) or not isinstance(grid, torch.Tensor):
        raise TypeError(
            f"input and grid must be tensors, and are {type(input).__name__} and {type(grid).__name__}."
        )
    dtype = torch.float32 if input.dtype is grid.dtype is torch.float32 else result_dtype(input, grid, mode)
    arguments = input, grid, MODES[mode], PADDINGS[padding_mode], bool(align_corners), dtype
    if torch.compiler.is_compiling():
        return torch.ops.texprobe.grid_sample(*arguments)
    if torch._C._are_functorch_transforms_active():
        return Transformable.apply(*arguments)
    if TORCH.forward_mode._current_level >= 0:
        refuse_tangents(input, grid)
    if not (is_plain(input) and is_plain(grid)) or is_traced():
        return torch.ops.texprobe.grid_sample(*arguments)
    if (input.requires_grad or grid.requires_grad) and torch.is_grad_enabled():
        return Direct.apply(*arguments)
    return forward(*arguments)


def check_shapes(image: Shape, points: Shape) -> None:
    rank = len(image)
    if rank not in (4, 5) or len(points) != rank or points[-1] != rank - 2 or points[0] != image[0]:
        raise RuntimeError(
            f"input has the shape {tuple(image)} and grid {tuple(points)}. Pass (N, C, H, W) with "
            "(N, H_out, W_out, 2), or (N, C, D, H, W) with (N, D_out, H_out, W_out, 3)."
        )
    if image[2] == 0 or image[3] == 0 or image[-1] == 0:
        raise RuntimeError(
            f"input has the shape {tuple(image)}, with no texel to sample. Pass non-empty images."
        )


def check_devices(input: Any, grid: Any) -> None:
    if input.device != grid.device:
        raise RuntimeError(f"input is on {input.device} and grid on {grid.device}. Move both to one device.")


def result_dtype(input: Any, grid: Any, mode: str) -> Any:
    dtype = input.dtype
    if dtype not in TYPES or grid.dtype not in TYPES or not grid.dtype.is_floating_point:
        raise NotImplementedError(
            f"input is {dtype} and grid {grid.dtype}. Pass a real input and a floating grid."
        )
    if not dtype.is_floating_point:
        return dtype if mode == "nearest" else torch.float32
    if dtype == torch.float64 and mode != "nearest":
        raise NotImplementedError(
            "input is float64, and float64 precision is not supported. Pass input.float()."
        )
    if dtype.itemsize == 2 and torch.is_autocast_enabled(
        input.device.type
    ):  # which widens, as for torch's own
        return dtype if input.is_cuda and grid.dtype == dtype else torch.float32
    return dtype


def refuse_tangents(*tensors: Any) -> None:
    if any(TORCH.forward_mode.unpack_dual(tensor).tangent is not None for tensor in tensors):
        raise NotImplementedError("texprobe's grid_sample has no forward-mode derivative. Use backward mode.")


def is_plain(tensor: Any) -> bool:
    """Whether its values are just what lies in its memory."""
    return type(tensor) in PLAIN and (tensor.is_cuda or tensor.is_cpu) and not tensor.is_neg()


def is_traced() -> bool:
    """Whether something in torch needs to hear of each operator."""
    return bool(torch._C._len_torch_dispatch_stack() or torch._C._get_tracing_state())


def image_array(address: int, dtype: Any, strides: Shape) -> warp.Array:
    z = strides[2] if len(strides) == 5 else 0
    return address, TYPES[dtype], True, strides[-1], strides[-2], z, strides[1], strides[0]


def grid_array(address: int, dtype: Any, strides: Shape) -> warp.Array:
    z = strides[1] if len(strides) == 5 else 0
    return address, TYPES[dtype], True, strides[-2], strides[-3], z, strides[-1], strides[0]


def result_shape(image: Shape, points: Shape) -> Shape:
    check_shapes(image, points)
    return image[0], image[1], *tuple(points)[1:-1]


@functools.lru_cache(256)
def describe(
    image: Layout, grid: Layout, out: Layout, options: tuple[int, int, bool], on_cpu: bool
) -> tuple[bytes, Shape, Shape]:
    """A tp_warp_desc but for its addresses and stream, and the shape and strides of `out`, which is packed
    unless it has its own. Remembering this takes a third off a small call."""
    library()
    (interpolation, edge, align_corners), shape = options, result_shape(image[0], grid[0])
    if out[0] not in ((), shape):
        raise RuntimeError(f"the incoming gradient has the shape {tuple(out[0])}, and the result {shape}.")
    strides = out[2] or arrays.packed_strides(shape, 1)
    desc = warp.WARP.pack(
        *image_array(0, *image[1:]),
        *grid_array(0, *grid[1:]),
        *image_array(0, out[1], strides),
        *(*image[0][:1:-1], 0)[:3],
        *(*shape[:1:-1], 0)[:3],
        *(shape[1], shape[0], 0, 0.0, 0),  # channels, batch, margin, fill and stream
        interpolation,
        warp.MIRROR_CENTERS if align_corners and edge == warp.MIRROR else edge,
        warp.SIGNED_CENTERS if align_corners else warp.SIGNED,
        warp.LIKE_TORCH,
        on_cpu,
        *warp.NO_MATRIX,
    )
    return desc, shape, strides


def allocate(input: Any, grid: Any, interpolation: int, edge: int, align_corners: bool, dtype: Any) -> Any:
    check_devices(input, grid)
    return input.new_empty(result_shape(input.shape, grid.shape), dtype=dtype)


def forward(input: Any, grid: Any, interpolation: int, edge: int, align_corners: bool, dtype: Any) -> Any:
    device = input.get_device()
    if device != grid.get_device():
        check_devices(input, grid)
    desc, shape, strides = describe(
        (input.shape, input.dtype, input.stride()),
        (grid.shape, grid.dtype, grid.stride()),
        ((), dtype, ()),
        (interpolation, edge, align_corners),
        device < 0,
    )
    if device >= 0 and TORCH.raw_empty and torch._C._cuda_getDevice() == device:
        out = TORCH.raw_empty(shape, strides, dtype)
    else:
        out = input.new_empty(shape, dtype=dtype)
    if 0 not in shape:
        stream = 0 if device < 0 else TORCH.raw_stream(device)
        native.warp_at(desc, input.data_ptr(), grid.data_ptr(), out.data_ptr(), stream)
    return out


def allocate_gradients(incoming: Any, input: Any, grid: Any, *options: Any) -> tuple[Any, Any]:
    """An operator must return tensors, so a gradient that is not needed is an empty one."""
    needs_input, needs_grid = options[-2:]
    return input.new_empty(input.shape if needs_input else 0), grid.new_empty(grid.shape if needs_grid else 0)


def gradients(
    incoming: Any,
    input: Any,
    grid: Any,
    interpolation: int,
    edge: int,
    align_corners: bool,
    needs_input: bool,
    needs_grid: bool,
) -> tuple[Any, Any]:
    by_input = input.new_zeros(input.shape, dtype=torch.float32) if needs_input else None
    by_grid = grid.new_empty(grid.shape) if needs_grid else None
    if incoming.numel():
        incoming = incoming.float() if incoming.dtype == torch.float64 else incoming
        layouts = ((tensor.shape, tensor.dtype, tensor.stride()) for tensor in (input, grid, incoming))
        desc, *_ = describe(*layouts, (interpolation, edge, align_corners), input.is_cpu)
        by_texel, by_coords = (
            warp.NO_ARRAY if tensor is None else array(tensor.data_ptr(), tensor.dtype, tensor.stride())
            for array, tensor in ((image_array, by_input), (grid_array, by_grid))
        )
        scratch, stream = scratch_for(by_input), 0 if input.is_cpu else TORCH.raw_stream(input.get_device())
        addresses = input.data_ptr(), grid.data_ptr(), incoming.data_ptr()
        native.warp_at(desc, *addresses, stream, pack_gradients(by_texel, by_coords, scratch))
    elif by_grid is not None:
        by_grid.zero_()
    return None if by_input is None else by_input.to(input.dtype), by_grid


def backward(incoming: Any, input: Any, grid: Any, *options: Any) -> tuple[Any, Any]:
    by_input, by_grid = gradients(incoming, input, grid, *options)
    return (
        input.new_empty(0) if by_input is None else by_input,
        grid.new_empty(0) if by_grid is None else by_grid,
    )


def save(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
    ctx.save_for_backward(*inputs[:2])
    ctx.options = inputs[2:5]


def differentiate(ctx: Any, incoming: Any, operator: Any = None) -> tuple[Any, ...]:
    needs = ctx.needs_input_grad[:2]
    operator = operator or torch.ops.texprobe.grid_sample_backward
    by_input, by_grid = operator(incoming, *ctx.saved_tensors, *ctx.options, *needs)
    return by_input if needs[0] else None, by_grid if needs[1] else None, None, None, None, None


class Direct(torch.autograd.Function):
    """Autograd for plain tensors, at a fraction of the cost of the operators."""

    @staticmethod
    def forward(ctx: Any, *arguments: Any) -> Any:
        save(ctx, arguments, None)
        return forward(*arguments)

    @staticmethod
    def backward(ctx: Any, incoming: Any) -> tuple[Any, ...]:
        # With gradients enabled a second derivative may follow, which the operator refuses.
        if torch.compiler.is_compiling() or torch.is_grad_enabled() or is_traced():
            return differentiate(ctx, incoming)
        if torch._C._are_functorch_transforms_active():
            return differentiate(ctx, incoming, TransformableBackward.apply)
        has_memory = is_plain(incoming) and torch._C._has_storage(incoming) and not incoming._is_zerotensor()
        return differentiate(ctx, incoming, gradients if has_memory else None)


def over_batches(operator: Any, tensor_count: int) -> Any:
    """A rule for vmap: its axis joins the batch."""

    def rule(info: Any, axes: tuple[int | None, ...], *arguments: Any) -> tuple[Any, Any]:
        stacks = [
            tensor.expand(info.batch_size, *tensor.shape) if axis is None else tensor.movedim(axis, 0)
            for tensor, axis in zip(arguments[:tensor_count], axes)
        ]
        results = operator(*(stack.flatten(0, 1) for stack in stacks), *arguments[tensor_count:])

        def split(result: Any) -> Any:
            return result.unflatten(0, stacks[0].shape[:2] if result.dim() > 1 else (info.batch_size, 0))

        return (split(results), 0) if torch.is_tensor(results) else (tuple(map(split, results)), (0, 0))

    return rule


# torch.func does not take the autograd that is registered with an operator, and needs it as a Function.
class TransformableBackward(torch.autograd.Function):
    forward = staticmethod(lambda *arguments: torch.ops.texprobe.grid_sample_backward(*arguments))
    setup_context = staticmethod(lambda *_: None)
    backward = jvp = staticmethod(refuse_second_derivative)
    vmap = staticmethod(over_batches(lambda *arguments: TransformableBackward.apply(*arguments), 3))


class Transformable(torch.autograd.Function):
    forward = staticmethod(lambda *arguments: torch.ops.texprobe.grid_sample(*arguments))
    setup_context = staticmethod(save)
    backward = staticmethod(lambda ctx, incoming: differentiate(ctx, incoming, TransformableBackward.apply))
    vmap = staticmethod(over_batches(lambda *arguments: Transformable.apply(*arguments), 2))


def register(operators: Any, name: str, schema: str, run: Any, fake: Any) -> None:
    operators.define(name + schema)
    for device in ("CPU", "CUDA"):
        operators.impl(name, run, device)
    torch.library.register_fake(f"texprobe::{name}", fake, lib=operators)


OPERATORS = torch.library.Library("texprobe", "FRAGMENT")
OPERANDS = "Tensor input, Tensor grid, int interpolation, int edge, bool align_corners"
register(OPERATORS, "grid_sample", f"({OPERANDS}, ScalarType dtype) -> Tensor", forward, allocate)
register(
    OPERATORS,
    "grid_sample_backward",
    f"(Tensor incoming, {OPERANDS}, bool needs_input, bool needs_grid) -> (Tensor, Tensor)",
    backward,
    allocate_gradients,
)
torch.library.register_autograd("texprobe::grid_sample", differentiate, setup_context=save, lib=OPERATORS)
torch.library.register_autograd("texprobe::grid_sample_backward", refuse_second_derivative, lib=OPERATORS)
