/* audit's emulator decodes and runs any text, and does the same the second time. */
#include "jobs/audit/emulator/machine.h"

#include <stdlib.h>
#include <string.h>

static void run_twice(Program *program, const PtxFunction *function, Arithmetic arithmetic) {
    const Routine *routine = decode_routine(program, function->name);
    if (!routine) return;
    Inputs inputs = {.argument_count = routine->parameter_count};
    for (size_t i = 0; i < MOST_ARGUMENTS; i++) {
        uint64_t value = i % 2 ? scramble(i + function->end) : MEMORY_ADDRESS + 64 * i;
        memcpy(inputs.arguments[i], &value, sizeof value);
    }
    Outcome first, second;
    machine_run(program, routine, &inputs, arithmetic, &first); /* which loads the module's variables */
    machine_run(program, routine, &inputs, arithmetic, &first);
    machine_run(program, routine, &inputs, arithmetic, &second);
    if (first.is_finished != second.is_finished || memcmp(first.result, second.result, VALUE_BYTES) != 0 ||
        memcmp(first.memory, second.memory, MEMORY_BYTES) != 0)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Arena arena = {0};
    const char *text = copy_bytes(&arena, bytes, size);
    PtxModule module = ptx_read_module(&arena, text);
    Program program = {&arena, &module, .text = text};
    if (module.functions.count)
        run_twice(&program, &module.functions.items[module.functions.count - 1],
                  size % 2 ? ARITHMETIC_FAITHFUL : ARITHMETIC_LEVELLED);
    arena_free(&arena);
    return 0;
}
