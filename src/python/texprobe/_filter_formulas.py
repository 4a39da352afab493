"""The arithmetic of <texprobe/filter.h>, operation for operation. That header explains it, and a test holds
this file to its bits."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, Union

from . import device
from ._assembler import Assembler

Operand = Union[str, float]

CUBIC_BSPLINE, CUBIC_CATMULL_ROM, CUBIC_SHARP = range(3)


class Tap(NamedTuple):
    """One texel's place along an axis, its weight, and the weight's derivative."""

    place: str
    weight: Operand
    slope: Operand


class Filter:
    """One call. `cubic` is None for the linear filter, and `layer` for a shape that has none."""

    def __init__(
        self, shape: str, texture: str, layer: str | None, cubic: str | None, normalized: bool
    ) -> None:
        self.write = Assembler()
        self.shape, self.texture, self.cubic, self.normalized = shape, texture, cubic, normalized
        self.layers = [layer] if layer else []

    def add(self, a: Operand, b: Operand) -> str:
        return self.write("add.rn.f32", a, b)

    def subtract(self, a: Operand, b: Operand) -> str:
        return self.write("sub.rn.f32", a, b)

    def multiply(self, a: Operand, b: Operand) -> str:
        return self.write("mul.rn.f32", a, b)

    def fused(self, a: Operand, b: Operand, c: Operand) -> str:
        return self.write("fma.rn.f32", a, b, c)

    def for_cubic(self, spline: float, catmull_rom: float, sharp: float) -> str:
        """ptxas folds this when the cubic is a constant."""
        assert self.cubic
        keys = self.write("selp.f32", sharp, catmull_rom, self.write("setp.eq.s32", self.cubic, CUBIC_SHARP))
        return self.write("selp.f32", spline, keys, self.write("setp.eq.s32", self.cubic, CUBIC_BSPLINE))

    def piece(self, u: str, constant: Operand, square: Operand, cube: Operand) -> tuple[str, str]:
        """constant + square u^2 + cube u^3, and its derivative."""
        value = self.fused(self.multiply(u, u), self.fused(cube, u, square), constant)
        return value, self.multiply(u, self.fused(self.multiply(3.0, cube), u, self.multiply(2.0, square)))

    def cubic_weights(self, t: str) -> list[tuple[Operand, Operand]]:
        inner = (
            self.for_cubic(2 / 3, 1.0, 1.0),
            self.for_cubic(-1.0, -2.5, -2.25),
            self.for_cubic(0.5, 1.5, 1.25),
        )
        outer = 0.0, self.for_cubic(0.0, -0.5, -0.75), self.for_cubic(1 / 6, 0.5, 0.75)
        rest = self.subtract(1.0, t)
        pieces = [
            self.piece(rest, *outer),
            self.piece(t, *inner),
            self.piece(rest, *inner),
            self.piece(t, *outer),
        ]
        return [
            (value, slope if at % 2 else self.write("neg.f32", slope))
            for at, (value, slope) in enumerate(pieces)
        ]

    def taps(self, coordinate: str) -> list[Tap]:
        position = self.subtract(coordinate, 0.5)
        before = self.write("cvt.rmi.f32.f32", position)
        t = self.subtract(position, before)
        first = self.subtract(before, 1.0) if self.cubic else before
        weights = self.cubic_weights(t) if self.cubic else [(self.subtract(1.0, t), -1.0), (t, 1.0)]
        return [Tap(self.add(first, float(at)), *pair) for at, pair in enumerate(weights)]

    def scaled(self, places: Sequence[str], shift: float) -> list[str]:
        """In the texture's own coordinates."""
        points = [self.add(place, shift) for place in places]
        for axis, query in enumerate([device.texWidth, device.texHeight, device.texDepth][: len(points)]):
            if self.normalized:
                size = self.write("cvt.rn.f32.s32", *self.write.call(query, self.texture))
                points[axis] = self.multiply(points[axis], self.write("div.rn.f32", 1.0, size))
        return points

    def texel(self, places: Sequence[str], channel: int) -> str:
        fetch = getattr(device, f"tex{self.shape}_float4")
        return self.write.call(fetch, self.texture, *self.scaled(places, 0.5), *self.layers)[channel]

    def plane_layer(self, z: str) -> str:
        """Clamped. The conversion saturates."""
        last = self.write("sub.s32", *self.write.call(device.texDepth, self.texture), 1)
        return self.write("max.s32", self.write("min.s32", self.write("cvt.rzi.s32.f32", z), last), 0)

    def quad(self, x: str, y: str, z: Sequence[str], channel: int) -> list[list[str]]:
        """Two rows of two texels, of which (x, y) is the lowest."""
        if self.shape == "3D":
            columns, rows = (x, self.add(x, 1.0)), (y, self.add(y, 1.0))
            return [[self.texel([column, row, *z], channel) for column in columns] for row in rows]
        layers = [self.plane_layer(plane) for plane in z] or self.layers
        gather = device.tex2DLayeredGather_float4 if layers else device.tex2Dgather_float4
        texels = self.write.call(gather, self.texture, *self.scaled([x, y], 1.0), *layers, case=channel)
        return [[texels[3], texels[2]], [texels[0], texels[1]]]

    def add_row(
        self, sums: Sequence[Operand], texels: Sequence[str], x: Sequence[Tap], y: Tap
    ) -> list[Operand]:
        value = self.fused(x[1].weight, texels[1], self.multiply(x[0].weight, texels[0]))
        by_x = self.fused(x[1].slope, texels[1], self.multiply(x[0].slope, texels[0]))
        terms = (y.weight, value), (y.weight, by_x), (y.slope, value)
        return [self.fused(*term, total) for term, total in zip(terms, sums)]

    def line(self, x: Sequence[Tap], channel: int) -> list[Operand]:
        sums: list[Operand] = [0.0, 0.0]
        for pair in zip(x[::2], x[1::2]):
            texels = [self.texel([tap.place], channel) for tap in pair]
            sums = self.add_row(sums, texels, pair, Tap("", 1.0, 0.0))
        return sums

    def plane(self, x: Sequence[Tap], y: Sequence[Tap], z: Sequence[str], channel: int) -> list[Operand]:
        sums: list[Operand] = [0.0, 0.0, 0.0]
        for rows in zip(y[::2], y[1::2]):
            for columns in zip(x[::2], x[1::2]):
                for row, texels in zip(rows, self.quad(columns[0].place, rows[0].place, z, channel)):
                    sums = self.add_row(sums, texels, columns, row)
        return sums

    def volume(self, x: Sequence[Tap], y: Sequence[Tap], z: Sequence[Tap], channel: int) -> list[Operand]:
        sums: list[Operand] = [0.0, 0.0, 0.0, 0.0]
        for tap in z:
            plane = self.plane(x, y, [tap.place], channel)
            terms = [*((tap.weight, part) for part in plane), (tap.slope, plane[0])]
            sums = [self.fused(*term, total) for term, total in zip(terms, sums)]
        return sums

    def sample(self, point: Sequence[str], channel: int) -> list[Operand]:
        """The value, then its derivative by each coordinate."""
        x, *others = (self.taps(coordinate) for coordinate in point)
        if len(others) == 2:
            return self.volume(x, others[0], others[1], channel)
        return self.plane(x, others[0], [], channel) if others else self.line(x, channel)
