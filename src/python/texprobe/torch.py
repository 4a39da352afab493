"""grid_sample, a drop-in for torch.nn.functional's.

libtexprobe gets the tensors' addresses, strides and stream, and nothing is compiled against torch, so one
build serves every version from 2.4 on. Two operators, forward and backward, make the call known to autograd,
torch.compile, export and vmap. A call that concerns none of those goes past them, which halves its cost.
"""

# torch is not installed where the types are checked.
# mypy: disable-error-code="misc"
from __future__ import annotations

import warnings
from typing import Any

import torch

from . import _arrays as arrays
from . import _warp as warp
from ._library import library, native
from ._tensors import TYPES, pack_gradients, refuse_second_derivative, scratch_for

__all__ = ["grid_sample"]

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
    is_compiling = torch.compiler.is_compiling()
    if align_corners is None and not is_compiling:
        warnings.warn(
            "align_corners is not given, and is False by default, as in torch since 1.3.0.", stacklevel=2
        )
    check_tensors(input, grid)
    arguments = (
        input,
        grid,
        MODES[mode],
        PADDINGS[padding_mode],
        bool(align_corners),
        result_dtype(input, grid, mode),
    )
    if is_compiling:
        return torch.ops.texprobe.grid_sample(*arguments)
    if torch._C._are_functorch_transforms_active():
        return Transformable.apply(*arguments)
    if TORCH.forward_mode._current_level >= 0:
        refuse_tangents(input, grid)
    return forward(*arguments) if is_unobserved(input, grid) else torch.ops.texprobe.grid_sample(*arguments)


def check_tensors(input: Any, grid: Any) -> None:
    if not isinstance(input, torch.Tensor) or not isinstance(grid, torch.Tensor):
        raise TypeError(
            f"input and grid must be tensors, and are {type(input).__name__} and {type(grid).__name__}."
        )
    image, points = input.shape, grid.shape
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


def is_unobserved(input: Any, grid: Any) -> bool:
    """Whether the tensors are plain memory, and nothing in torch needs to hear of the call."""
    return (
        type(input) in PLAIN
        and type(grid) in PLAIN
        and (input.is_cuda or input.is_cpu)
        and not ((input.requires_grad or grid.requires_grad) and torch.is_grad_enabled())
        and not (input.is_neg() or grid.is_neg())
        and not torch._C._len_torch_dispatch_stack()
        and not torch._C._get_tracing_state()
    )


def image_array(tensor: Any) -> warp.Array:
    if tensor is None:
        return warp.NO_ARRAY
    strides = tensor.stride()
    z = strides[2] if len(strides) == 5 else 0
    return tensor.data_ptr(), TYPES[tensor.dtype], True, strides[-1], strides[-2], z, strides[1], strides[0]


def grid_array(tensor: Any) -> warp.Array:
    if tensor is None:
        return warp.NO_ARRAY
    strides = tensor.stride()
    z = strides[1] if len(strides) == 5 else 0
    return tensor.data_ptr(), TYPES[tensor.dtype], True, strides[-2], strides[-3], z, strides[-1], strides[0]


def describe(input: Any, grid: Any, out: Any, interpolation: int, edge: int, align_corners: bool) -> bytes:
    """A tp_warp_desc."""
    library()
    image, points, on_cpu = input.shape, out.shape, input.is_cpu
    is_volume = len(image) == 5
    return warp.WARP.pack(
        *image_array(input),
        *grid_array(grid),
        *image_array(out),
        *(image[-1], image[-2], image[2] if is_volume else 0),
        *(points[-1], points[-2], points[2] if is_volume else 0),
        *(image[1], image[0], 0),  # channels, batch and margin
        0.0,
        0 if on_cpu else TORCH.raw_stream(input.get_device()),
        interpolation,
        warp.MIRROR_CENTERS if align_corners and edge == warp.MIRROR else edge,
        warp.SIGNED_CENTERS if align_corners else warp.SIGNED,
        warp.LIKE_TORCH,
        on_cpu,
        *warp.NO_MATRIX,
    )


def allocate(input: Any, grid: Any, interpolation: int, edge: int, align_corners: bool, dtype: Any) -> Any:
    image, points = input.shape, grid.shape
    return input.new_empty((image[0], image[1], *tuple(points)[1:-1]), dtype=dtype)


def forward(input: Any, grid: Any, interpolation: int, edge: int, align_corners: bool, dtype: Any) -> Any:
    out = allocate(input, grid, interpolation, edge, align_corners, dtype)
    if out.numel():
        native.warp(describe(input, grid, out, interpolation, edge, align_corners), ())
    return out


def allocate_gradients(incoming: Any, input: Any, grid: Any, *options: Any) -> tuple[Any, Any]:
    """An operator must return tensors, so a gradient that is not needed is an empty one."""
    needs_input, needs_grid = options[-2:]
    return input.new_empty(input.shape if needs_input else 0), grid.new_empty(grid.shape if needs_grid else 0)


def backward(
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
        scratch = scratch_for(by_input)
        desc = describe(input, grid, incoming, interpolation, edge, align_corners)
        native.warp_backward(desc, pack_gradients(image_array(by_input), grid_array(by_grid), scratch))
    elif by_grid is not None:
        by_grid.zero_()
    return (
        input.new_empty(0) if by_input is None else by_input.to(input.dtype),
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
