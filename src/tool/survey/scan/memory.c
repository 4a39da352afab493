#include "survey/scan/memory.h"

#include "catalog/value.h"
#include "survey/scan/step.h"
#include "toolchain/llvm/module.h"

static const char unknown_address[] = "it passes on a struct that lies in the caller's memory. Load it first";
static const char repacks[] = "it packs or splits values byte by byte. Do that in the asm, with mov";

Datum datum_of(Value value) {
    return (Datum){.kind = DATUM_VALUE, .value = value};
}

Datum memory_allocate(const Memory *memory) {
    return (Datum){.kind = DATUM_ADDRESS, .object = arena_new(memory->arena, Object, 1)};
}

LLVMTypeRef memory_type(LLVMContextRef context, Machine machine) {
    if (!machines[machine].is_float) return LLVMIntTypeInContext(context, machines[machine].bits);
    return machine == MACHINE_F32 ? LLVMFloatTypeInContext(context) : LLVMDoubleTypeInContext(context);
}

Datum memory_field(Datum address, Type type, unsigned field) {
    address.offset += (uint64_t)field * machines[type_field_machine(type)].bits / 8;
    return address;
}

unsigned aggregate_size(LLVMTypeRef type) {
    if (LLVMGetTypeKind(type) == LLVMStructTypeKind) return LLVMCountStructElementTypes(type);
    return LLVMGetTypeKind(type) == LLVMArrayTypeKind ? (unsigned)LLVMGetArrayLength2(type) : 0;
}

LLVMTypeRef aggregate_field(const Memory *memory, LLVMTypeRef type, uint64_t index, Datum *address) {
    if (LLVMGetTypeKind(type) == LLVMStructTypeKind) {
        address->offset += LLVMOffsetOfElement(memory->layout, type, (unsigned)index);
        return LLVMStructGetTypeAtIndex(type, (unsigned)index);
    }
    address->offset += index * LLVMABISizeOfType(memory->layout, LLVMGetElementType(type));
    return LLVMGetElementType(type);
}

static bool overlaps(const Cell *cell, uint64_t offset, uint64_t size) {
    return cell->offset < offset + size && offset < cell->offset + cell->size;
}

static bool is_within(const Cell *cell, uint64_t offset, uint64_t size) {
    return cell->offset >= offset && cell->offset + cell->size <= offset + size;
}

static const char *load_scalar(Datum address, Machine machine, Datum *result) {
    uint64_t size = (machines[machine].bits + 7) / 8, bits = 0, constant_bytes = 0;
    *result = (Datum){0};
    FOR_EACH(cell, address.object->cells) {
        if (!overlaps(cell, address.offset, size)) continue;
        const Value *value = &cell->datum.value;
        if (cell->offset == address.offset && cell->size >= size) {
            *result = cell->datum;
            bool fits =
                result->kind == DATUM_ADDRESS ? machine == MACHINE_I64 : value_fit(&result->value, machine);
            return fits ? NULL : repacks;
        }
        if (cell->datum.kind != DATUM_VALUE || value->source != SOURCE_CONSTANT || value->conversion_count ||
            !is_within(cell, address.offset, size))
            return repacks;
        bits |= value->bits << (8 * (cell->offset - address.offset));
        constant_bytes += cell->size;
    }
    if (constant_bytes == size) *result = datum_of(value_constant(machine, bits));
    return constant_bytes && constant_bytes != size ? repacks : NULL;
}

const char *memory_load(const Memory *memory, Datum address, LLVMTypeRef type, Datum *result) {
    if (address.kind != DATUM_ADDRESS || address.object->is_callers) return unknown_address;
    if (machine_of(type) != MACHINE_COUNT) return load_scalar(address, machine_of(type), result);
    unsigned count = aggregate_size(type);
    if (!count) return "it uses a type that inline asm has no register for";
    *result = (Datum){.kind = DATUM_AGGREGATE, .fields = arena_new(memory->arena, Datum, count)};
    const char *problem = NULL;
    for (unsigned i = 0; !problem && i < count; i++) {
        Datum field = address;
        LLVMTypeRef field_type = aggregate_field(memory, type, i, &field);
        problem = memory_load(memory, field, field_type, &result->fields[i]);
    }
    return problem;
}

static void erase(Datum address, uint64_t size) {
    size_t kept = 0;
    FOR_EACH(cell, address.object->cells) {
        if (!overlaps(cell, address.offset, size)) address.object->cells.items[kept++] = *cell;
    }
    address.object->cells.count = kept;
}

const char *memory_store(const Memory *memory, Datum address, LLVMTypeRef type, Datum datum) {
    if (address.kind != DATUM_ADDRESS) return unknown_address;
    uint64_t size = LLVMStoreSizeOfType(memory->layout, type);
    erase(address, size);
    if (datum.kind == DATUM_VALUE || datum.kind == DATUM_ADDRESS)
        list_add(memory->arena, &address.object->cells, (Cell){address.offset, size, datum});
    for (unsigned i = 0; datum.kind == DATUM_AGGREGATE && i < aggregate_size(type); i++) {
        Datum field = address;
        LLVMTypeRef field_type = aggregate_field(memory, type, i, &field);
        memory_store(memory, field, field_type, datum.fields[i]);
    }
    return NULL;
}

const char *memory_copy(const Memory *memory, Datum to, Datum from, uint64_t size) {
    if (to.kind != DATUM_ADDRESS || from.kind != DATUM_ADDRESS || from.object->is_callers)
        return unknown_address;
    Object moved = {0};
    FOR_EACH(cell, from.object->cells) {
        if (!overlaps(cell, from.offset, size)) continue;
        if (!is_within(cell, from.offset, size)) return repacks;
        list_add(memory->arena, &moved.cells,
                 (Cell){cell->offset - from.offset + to.offset, cell->size, cell->datum});
    }
    erase(to, size);
    FOR_EACH(cell, moved.cells) list_add(memory->arena, &to.object->cells, *cell);
    return NULL;
}
