#include "jobs/verify/run/memory.h"

#include <string.h>

uint64_t mix(uint64_t a, uint64_t b) {
    uint64_t bits = (a ^ a >> 29) * UINT64_C(0x9e3779b97f4a7c15) + b + 1;
    bits = (bits ^ bits >> 31) * UINT64_C(0xd6e8feb86659fd93);
    return bits ^ bits >> 32;
}

static uint64_t area_of(uint64_t address) {
    return address >> 56 << 56;
}

bool is_callers_address(uint64_t address) {
    return area_of(address) != AREA_PRIVATE && area_of(address) != AREA_HARNESS;
}

static Page *page_of(Ram *ram, uint64_t address) {
    uint64_t start = address - address % PAGE_BYTES;
    for (size_t i = ram->pages.count; i--;)
        if (ram->pages.items[i].start == start) return &ram->pages.items[i];
    Page page = {.start = start};
    for (unsigned i = 0; i < PAGE_BYTES; i += sizeof(uint64_t)) {
        uint64_t bits = mix(start, i);
        memcpy(&page.now[i], &bits, sizeof bits);
    }
    memcpy(page.at_launch, page.now, PAGE_BYTES);
    list_add(ram->arena, &ram->pages, page);
    return &ram->pages.items[ram->pages.count - 1];
}

static uint64_t read_bytes(Ram *ram, uint64_t address, unsigned size, bool is_stale) {
    uint64_t value = 0;
    const Page *page = NULL;
    for (unsigned i = 0; i < size; i++, address++) {
        if (!page || address % PAGE_BYTES == 0) page = page_of(ram, address);
        value |= (uint64_t)(is_stale ? page->at_launch : page->now)[address % PAGE_BYTES] << 8 * i;
    }
    return value;
}

uint64_t ram_read(Ram *ram, uint64_t address, unsigned size) {
    return read_bytes(ram, address, size, false);
}

uint64_t ram_read_stale(Ram *ram, uint64_t address, unsigned size) {
    return read_bytes(ram, address, size, true);
}

void ram_write(Ram *ram, uint64_t address, unsigned size, uint64_t value) {
    Page *page = NULL;
    for (unsigned i = 0; i < size; i++, address++, value >>= 8) {
        if (!page || address % PAGE_BYTES == 0) page = page_of(ram, address);
        uint8_t *byte = &page->now[address % PAGE_BYTES];
        if (is_callers_address(address)) ram->digest += mix(address, (uint8_t)value) - mix(address, *byte);
        *byte = (uint8_t)value;
    }
}

Ram ram_launch(Arena *arena, const Ram *ram) {
    Ram copy = {.arena = arena};
    FOR_EACH(page, ram->pages) list_add(arena, &copy.pages, *page);
    FOR_EACH(page, copy.pages) memcpy(page->at_launch, page->now, PAGE_BYTES);
    return copy;
}

bool ram_differs(Ram *a, Ram *b, uint64_t *address) {
    FOR_EACH(page, b->pages) page_of(a, page->start);
    bool differs = false;
    FOR_EACH(page, a->pages) {
        if (area_of(page->start) == AREA_PRIVATE || (differs && page->start > *address)) continue;
        const Page *other = page_of(b, page->start);
        for (unsigned i = PAGE_BYTES; i--;) {
            if (page->now[i] == other->now[i]) continue;
            *address = page->start + i;
            differs = true;
        }
    }
    return differs;
}
