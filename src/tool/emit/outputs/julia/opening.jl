"CUDA's texture and surface calls as inline PTX. Coordinates and layers start at zero."
module TexProbe

include("Assembly.jl")
using .Assembly: @asm, @offer
