#include "survey/device/lowering.h"

#include "ptx/call.h"

#include <string.h>

/* Enough that a compiler's start is a small part of a build, and few enough to share all of them among cores.
 */
enum { BUILD_FUNCTIONS = 700 };

bool device_library_open(Arena *arena, const Settings *settings, DeviceLibrary *library, Error *error) {
    return toolchain_find(arena, settings, &library->toolchain, error) &&
           declarations_read(arena, &library->toolchain, &library->declarations, error);
}

bool device_function_matches(const DeviceFunction *function, const char *pattern) {
    return !pattern || matches_pattern(pattern, function->name) ||
           matches_pattern(pattern, unqualified_name(function->name));
}

DeviceFunctions device_functions_matching(Arena *arena, const DeviceLibrary *library, const char *pattern) {
    DeviceFunctions found = {0};
    FOR_EACH(function, library->declarations.functions) {
        if (!function->left_out && device_function_matches(function, pattern))
            list_add(arena, &found, function);
    }
    return found;
}

Strings device_function_names(Arena *arena, const DeviceLibrary *library) {
    Strings names = {0};
    FOR_EACH(function, library->declarations.functions) {
        if (!function->left_out) list_add(arena, &names, unqualified_name(function->name));
    }
    return names;
}

bool has_answer(const Lowering *lowering) {
    return !lowering->by[COMPILER_CLANG].failure || !lowering->by[COMPILER_NVCC].failure;
}

static bool is_plumbing(const char *opcode) {
    return starts_with(opcode, "ld.param") || starts_with(opcode, "st.param") || equal(opcode, "ret");
}

Strings compiled_opcodes(Arena *arena, const Compiled *compiled) {
    Strings opcodes = {0}, moves = {0};
    if (compiled->failure) return opcodes;
    FOR_EACH(statement, compiled->probes[PROBE_CALL]->statements) {
        const char *opcode = statement->opcode;
        if (statement->kind != PTX_INSTRUCTION || is_plumbing(opcode)) continue;
        bool is_move = starts_with(opcode, "mov.") || starts_with(opcode, "bra");
        Strings *list = is_move ? &moves : &opcodes;
        if (!strings_contain(*list, opcode)) list_add(arena, list, opcode);
    }
    return opcodes.count ? opcodes : moves;
}

Strings compiled_lines(Arena *arena, const Compiled *compiled) {
    Strings lines = {0};
    if (compiled->failure) return lines;
    const PtxFunction *call = compiled->probes[PROBE_CALL];
    const char *prefix = format(arena, "%s_", call->name);
    FOR_EACH(at, call->statements) {
        if (at->kind == PTX_LABEL) list_add(arena, &lines, format(arena, "%s:", at->opcode));
        if (at->kind != PTX_INSTRUCTION || (equal(at->opcode, "ret") && !at[1].opcode)) continue;
        const char *guard = at->guard ? format(arena, "@%s%s ", at->is_negated ? "!" : "", at->guard) : "";
        list_add(arena, &lines, format(arena, "%s%s;", guard, replace_all(arena, at->text, prefix, "")));
    }
    return lines;
}

/* The first function that the probe calls, the module does not define, and `other`'s probe does not call. */
static const char *undefined_callee(Arena *arena, const Compiled *compiled, const Compiled *other) {
    FOR_EACH(statement, compiled->probes[PROBE_CALL]->statements) {
        const char *callee = ptx_callee(statement);
        if (!callee || ptx_function(compiled->module, callee)) continue;
        if (other->failure || !strstr(join(arena, compiled_lines(arena, other), " "), callee)) return callee;
    }
    return NULL;
}

/* A header may declare for clang what only nvcc defines. That compiles, and then does not link. The functions
 * that the driver supplies are called without a definition too, but by both compilers. */
static void refuse_unlinkable(Arena *arena, Lowering *lowering) {
    Compiled *clang = &lowering->by[COMPILER_CLANG];
    const char *callee = clang->failure ? NULL : undefined_callee(arena, clang, &lowering->by[COMPILER_NVCC]);
    if (!callee) return;
    *clang = (Compiled){.failure = format(arena, "it calls '%s', which nothing defines", callee)};
    lowering->operations = (Operations){0};
}

static Compiled *read_build(Arena *arena, const ProbeBuild *build) {
    PtxModule *module = arena_new(arena, PtxModule, 1);
    if (build->ptx) *module = ptx_read_module(arena, build->ptx);
    Compiled *all = arena_new(arena, Compiled, build->functions.count);
    for (size_t i = 0; i < build->functions.count; i++) {
        Compiled compiled = {.build = build, .module = module};
        for (ProbeKind kind = 0; kind < PROBE_KIND_COUNT; kind++)
            compiled.probes[kind] = ptx_function(module, build_symbol(arena, i, kind));
        const char *failure = build->failures.items[i];
        if (!failure && !compiled.probes[PROBE_CALL]) failure = "the compiler wrote no code for it";
        all[i] = failure ? (Compiled){.failure = failure} : compiled;
    }
    return all;
}

/* `lowerings` are those of the build's functions. */
static bool take_build(Arena *arena, const ProbeBuild *build, Lowering *lowerings, Error *error) {
    Compiled *compiled = read_build(arena, build);
    Strings symbols = {0};
    for (size_t i = 0; i < build->functions.count; i++) {
        lowerings[i].function = build->functions.items[i];
        lowerings[i].arch = build->arch;
        lowerings[i].by[build->compiler] = compiled[i];
        list_add(arena, &symbols, build_symbol(arena, i, PROBE_CALL));
    }
    if (!build->ir) return true;
    Operations *operations = arena_new(arena, Operations, symbols.count);
    if (!operations_read(arena, build->ir, symbols, operations, error)) return false;
    for (size_t i = 0; i < symbols.count; i++)
        if (!compiled[i].failure) lowerings[i].operations = operations[i];
    return true;
}

/* `extra` builds run beside the others, and are left for the caller to read. */
static bool lower_for(Arena *arena, DeviceLibrary *library, DeviceFunctions functions, const char *arch,
                      LoweringMode mode, ProbeBuild *extra, Lowering *lowerings, Error *error) {
    ProbeBuild pattern = {.arch = arch, .for_audit = mode == LOWER_SEQUENCES};
    Compiler skipped = mode == LOWER_CLANG_ONLY  ? COMPILER_NVCC
                       : mode == LOWER_NVCC_ONLY ? COMPILER_CLANG
                                                 : COMPILER_COUNT;
    ProbeBuilds builds = {0};
    for (size_t first = 0; first < functions.count; first += BUILD_FUNCTIONS) {
        size_t left = functions.count - first;
        pattern.functions = (DeviceFunctions){functions.items + first,
                                              .count = left < BUILD_FUNCTIONS ? left : BUILD_FUNCTIONS};
        for (pattern.compiler = 0; pattern.compiler < COMPILER_COUNT; pattern.compiler++)
            if (pattern.compiler != skipped) list_add(arena, &builds, pattern);
    }
    size_t own = builds.count;
    if (extra) list_add(arena, &builds, *extra);
    if (!builds_run(arena, &library->toolchain, library->declarations.files, builds, error)) return false;
    if (extra) *extra = builds.items[own];
    for (const ProbeBuild *build = builds.items; build < builds.items + own; build++)
        if (!take_build(arena, build, lowerings + (build->functions.items - functions.items), error))
            return false;
    for (size_t i = 0; i < functions.count; i++) {
        if (skipped == COMPILER_COUNT)
            refuse_unlinkable(arena, &lowerings[i]);
        else
            lowerings[i].by[skipped].failure = "it was not asked";
    }
    return true;
}

/* For a GPU that lacks a function, some headers compile it to a trap, or to a call that will not link. */
static bool works_like(Arena *arena, const Compiled *older, const Compiled *reference) {
    if (older->failure || undefined_callee(arena, older, reference)) return false;
    return !strings_contain(compiled_opcodes(arena, older), "trap") ||
           strings_contain(compiled_opcodes(arena, reference), "trap");
}

/* Gives the build's GPU to those of `lowerings` that have none yet and work on it. */
static void take_min_arch(Arena *arena, const ProbeBuild *build, bool is_oldest, Lowerings lowerings) {
    const Compiled *compiled = read_build(arena, build);
    for (size_t i = 0; i < build->functions.count; i++) {
        FOR_EACH(lowering, lowerings) {
            if (lowering->function != build->functions.items[i] || lowering->min_arch ||
                !works_like(arena, &compiled[i], &lowering->by[COMPILER_NVCC]))
                continue;
            lowering->min_arch = build->arch;
            lowering->runs_anywhere = is_oldest;
        }
    }
}

/* Those that have no oldest GPU yet, and may work on `arch`: what fails on one GPU fails on older ones too.
 */
static DeviceFunctions worth_trying(Arena *arena, Lowerings lowerings, const char *arch) {
    DeviceFunctions functions = {0};
    FOR_EACH(at, lowerings) {
        if (!at->min_arch && (!at->by[COMPILER_NVCC].failure || arch_number(arch) > arch_number(at->arch)))
            list_add(arena, &functions, at->function);
    }
    return functions;
}

static bool find_min_arch(Arena *arena, DeviceLibrary *library, Strings architectures, Lowerings lowerings,
                          Error *error) {
    Toolchain *toolchain = &library->toolchain;
    for (size_t next = 1; next < architectures.count;) {
        ProbeBuilds builds = {0};
        for (; next < architectures.count && builds.count < toolchain->jobs; next++) {
            const char *arch = architectures.items[next];
            ProbeBuild build = {COMPILER_NVCC, arch, .functions = worth_trying(arena, lowerings, arch)};
            if (build.functions.count) list_add(arena, &builds, build);
        }
        if (!builds_run(arena, toolchain, library->declarations.files, builds, error)) return false;
        FOR_EACH(build, builds) take_min_arch(arena, build, false, lowerings);
    }
    return true;
}

/* Those for which the toolchain's GPU is too old are lowered again, all for the newest GPU that one needs. */
static bool lower_for_newer(Arena *arena, DeviceLibrary *library, Lowerings lowerings, Error *error) {
    DeviceFunctions functions = {0};
    const char *arch = library->toolchain.arch;
    FOR_EACH(at, lowerings) {
        if (!at->min_arch || arch_number(at->min_arch) <= arch_number(at->arch)) continue;
        list_add(arena, &functions, at->function);
        if (arch_number(at->min_arch) > arch_number(arch)) arch = at->min_arch;
    }
    Lowering *newer = arena_new(arena, Lowering, functions.count + 1);
    if (!lower_for(arena, library, functions, arch, LOWER_PLAIN, NULL, newer, error)) return false;
    FOR_EACH(at, lowerings) {
        if (at->function != newer->function) continue;
        newer->min_arch = at->min_arch;
        *at = *newer++;
    }
    return true;
}

bool lower_functions(Arena *arena, DeviceLibrary *library, DeviceFunctions functions, LoweringMode mode,
                     Lowerings *lowerings, Error *error) {
    *lowerings = (Lowerings){arena_new(arena, Lowering, functions.count + 1), .count = functions.count};
    if (!nvcc_check(arena, &library->toolchain.toolkit, error)) return false;
    return lower_for(arena, library, functions, library->toolchain.arch, mode, NULL, lowerings->items, error);
}

/* Most functions work on the oldest GPU, so that is tried beside the main builds. The rest go up from there.
 */
bool lower_with_min_arch(Arena *arena, DeviceLibrary *library, DeviceFunctions batch, DeviceFunctions wanted,
                         Lowerings *lowerings, Error *error) {
    Toolchain *toolchain = &library->toolchain;
    Strings architectures;
    if (!nvcc_check(arena, &toolchain->toolkit, error) ||
        !nvcc_architectures(arena, &toolchain->toolkit, &architectures, error))
        return false;
    Lowerings all = {arena_new(arena, Lowering, batch.count + 1), .count = batch.count};
    ProbeBuild *oldest = arena_new(arena, ProbeBuild, 1);
    *oldest = (ProbeBuild){COMPILER_NVCC, architectures.items[0], .functions = batch};
    if (!lower_for(arena, library, batch, toolchain->arch, LOWER_PLAIN, oldest, all.items, error))
        return false;
    *lowerings = (Lowerings){0};
    FOR_EACH(function, wanted) {
        FOR_EACH(lowering, all) {
            if (lowering->function == *function) list_add(arena, lowerings, *lowering);
        }
    }
    take_min_arch(arena, oldest, true, *lowerings);
    return find_min_arch(arena, library, architectures, *lowerings, error) &&
           lower_for_newer(arena, library, *lowerings, error);
}
