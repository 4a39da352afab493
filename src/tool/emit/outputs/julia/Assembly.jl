module Assembly

const Address = Union{Integer,Ptr,Core.LLVMPtr{<:Any,0},Core.LLVMPtr{<:Any,1}}
@inline address(pointer::Integer) = pointer % UInt64
@inline address(pointer::Address) = reinterpret(UInt64, pointer)
# Aligned, because unsafe_store! writes a byte at a time, and ptxas before 13.2 gets a float's low byte wrong.
@inline store!(pointer::Address, value::T) where {T} =
    Core.Intrinsics.pointerset(reinterpret(Ptr{T}, address(pointer)), value, 1, sizeof(eltype(T)))

@inline register(::Type{T}, value::Integer) where {T<:Integer} = value % T
@inline register(::Type{T}, value::Real) where {T<:AbstractFloat} = T(value)

const TYPES = Dict('h' => UInt16, 'r' => UInt32, 'l' => UInt64, 'f' => Float32, 'd' => Float64)
llvm(T::DataType)::String = T <: Integer ? "i$(8 * sizeof(T))" : T === Float32 ? "float" : "double"

function instructions(text::String, constraints::String, flags::Tuple, outputs::Vector{DataType},
                      inputs::Vector{DataType})::String
    escaped = join(c in "\"\\" || c < ' ' ? "\\" * string(UInt8(c); base = 16, pad = 2) : c for c in text)
    arguments = join(("$(llvm(T)) %$(i - 1)" for (i, T) in enumerate(inputs)), ", ")
    call = "asm $(:volatile in flags ? "sideeffect" : "") \"$escaped\", \"$constraints\"($arguments) nounwind" *
           (:pure in flags ? " readnone willreturn" : "") * (:convergent in flags ? " convergent" : "")
    isempty(outputs) && return "call void $call\nret void"
    length(outputs) == 1 && return "%all = call $(llvm(outputs[1])) $call\nret $(llvm(outputs[1])) %all"
    # The asm returns a struct, and a tuple whose fields have one type is an array.
    fields = "{$(join(map(llvm, outputs), ", "))}"
    whole = allequal(outputs) ? "[$(length(outputs)) x $(llvm(outputs[1]))]" : fields
    lines, previous = ["%all = call $fields $call"], "undef"
    for (i, T) in enumerate(outputs)
        push!(lines, "%field$i = extractvalue $fields %all, $(i - 1)")
        push!(lines, "%tuple$i = insertvalue $whole $previous, $(llvm(T)) %field$i, $(i - 1)")
        previous = "%tuple$i"
    end
    return join(lines, "\n") * "\nret $whole $previous"
end

"Defines a function that is one inline asm. It converts each argument to the type of its register."
macro asm(name::Symbol, text::String, constraints::String, flags::Symbol...)
    outputs, inputs = DataType[], DataType[]
    for part in split(constraints, ','; keepempty = false)
        part[1] == '=' && push!(outputs, TYPES[part[end]])
        isletter(part[1]) && push!(inputs, TYPES[part[1]])
        isdigit(part[1]) && push!(inputs, outputs[parse(Int, part) + 1])
    end
    result = isempty(outputs) ? Nothing : length(outputs) == 1 ? outputs[1] : Tuple{outputs...}
    names = [Symbol(:input, i) for i in eachindex(inputs)]
    registers = [:(register($T, $input)) for (T, input) in zip(inputs, names)]
    code = instructions(text, constraints, flags, outputs, inputs)
    return :(@inline $(esc(name))($(names...)) = Base.llvmcall($code, $result, $(Tuple{inputs...}), $(registers...)))
end

"The GPU that the kernel is compiled for, as `__CUDA_ARCH__` gives it. The back end makes it a constant."
@inline arch() = Base.llvmcall(("""
    @cuda_arch = private constant [12 x i8] c"__CUDA_ARCH\\00"
    declare i32 @__nvvm_reflect(i8*)
    define i32 @entry() alwaysinline {
        %arch = call i32 @__nvvm_reflect(i8* getelementptr ([12 x i8], [12 x i8]* @cuda_arch, i32 0, i32 0))
        ret i32 %arch
    }""", "entry"), UInt32, Tuple{})

"Exports a function, unless that would hide one of Base's."
macro offer(name::Symbol)
    return isdefined(Base, name) && Base.isexported(Base, name) ? nothing : esc(:(export $name))
end

end
