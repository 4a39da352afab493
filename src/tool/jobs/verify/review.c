#include "jobs/verify/review.h"

#include "jobs/verify/verify.h"
#include "toolchain/nvcc.h"
#include "util/name_set.h"
#include "util/progress.h"

static const char *body_key(Arena *arena, const Wrapper *wrapper, const Wrapper *body) {
    return format(arena, "%s %d", wrapper->name, body->older_below);
}

static const char *reason_for(Arena *arena, const Finding *finding, const char *arch) {
    if (finding->rejection) return format(arena, "its wrapper is refused by %s", finding->rejection);
    const Difference *difference = &finding->difference;
    const Mismatch *mismatch = &difference->mismatch;
    return format(arena,
                  "its wrapper would not do what nvcc makes of it for %s. Called %s%s%s, %s is %s in the "
                  "source and %s in the %s wrapper",
                  arch, context_names[difference->context], *difference->arguments ? ", with " : "",
                  difference->arguments, mismatch->part, mismatch->expected, mismatch->found,
                  language_names[difference->language]);
}

/* Takes the wrappers whose body for the toolchain's GPU is not in `done`, and adds those bodies. */
static bool review_for(Arena *arena, Toolchain *toolchain, const Catalog *catalog, Strings paths,
                       NameSet *done, Review *review, Error *error) {
    Catalog chosen = {.enumerations = catalog->enumerations};
    FOR_EACH(wrapper, catalog->wrappers) {
        const char *key = body_key(arena, wrapper, wrapper_for_arch(wrapper, arch_number(toolchain->arch)));
        if (wrapper_is_available(wrapper, toolchain->arch) && !name_set_claim(arena, done, key, wrapper))
            list_add(arena, &chosen.wrappers, *wrapper);
    }
    Report report;
    if (!chosen.wrappers.count) return true;
    if (!verify(arena, toolchain, &(Request){&chosen, .probe_files = paths, .skips_machine_code = true},
                &report, error))
        return false;
    FOR_EACH(finding, report.findings) {
        list_add(arena, &review->objections,
                 (Objection){finding->item->wrapper->name, toolchain->arch,
                             reason_for(arena, finding, toolchain->arch)});
    }
    report_warn_of_unchecked(arena, &report);
    review->is_partial |= report.unchecked.count > 0;
    return true;
}

/* nvcc does not list a GPU such as sm_90a, but has it if it has sm_90. */
static Strings archs_to_try(Arena *arena, const char *first, Strings known, const Catalog *catalog) {
    Strings wanted = {0}, archs = {0};
    list_add(arena, &wanted, first);
    FOR_EACH(arch, known) list_add(arena, &wanted, *arch);
    FOR_EACH(wrapper, catalog->wrappers) {
        FOR_EACH(arch, wrapper->only_on) list_add(arena, &wanted, *arch);
    }
    FOR_EACH(arch, wanted) {
        if (strings_contain(known, format(arena, "sm_%d", arch_number(*arch))) &&
            !strings_contain(archs, *arch))
            list_add(arena, &archs, *arch);
    }
    return archs;
}

bool review_with_nvcc(Arena *arena, Toolchain *toolchain, const Catalog *catalog, Strings paths,
                      Review *review, Error *error) {
    Strings known, missed = {0};
    NameSet done = {0};
    if (!nvcc_check(arena, &toolchain->toolkit, error)) {
        complain("warning: the wrappers of your probes are unchecked. %s", error->message);
        review->is_partial = true;
        return true;
    }
    if (!nvcc_architectures(arena, &toolchain->toolkit, &known, error)) return false;
    Toolchain for_arch = *toolchain;
    Strings archs = archs_to_try(arena, toolchain->arch, known, catalog);
    FOR_EACH(arch, archs) {
        for_arch.arch = *arch;
        if (!review_for(arena, &for_arch, catalog, paths, &done, review, error)) return false;
    }
    FOR_EACH(wrapper, catalog->wrappers) {
        const Wrapper *body = wrapper;
        while (body && name_set_find(&done, body_key(arena, wrapper, body))) body = body->older;
        if (body) list_add(arena, &missed, wrapper->name);
    }
    if (missed.count)
        complain("warning: unchecked for GPUs that the nvcc of CUDA %s lacks: %s.",
                 toolchain->toolkit.version, join(arena, missed, ", "));
    review->is_partial |= missed.count > 0;
    return true;
}
