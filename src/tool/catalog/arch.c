#include "catalog/arch.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

int arch_number(const char *arch) {
    if (!starts_with(arch, "sm_") || !isdigit((unsigned char)arch[3])) return 0;
    char *end;
    long number = strtol(arch + 3, &end, 10);
    if (*end == 'a' || *end == 'f') end++;
    return !*end && number >= 10 && number < 1000 ? (int)number : 0;
}

bool arch_is_specific(const char *arch) {
    return !isdigit((unsigned char)arch[strlen(arch) - 1]);
}

static int compare_archs(const void *left, const void *right) {
    const char *a = *(const char *const *)left, *b = *(const char *const *)right;
    return arch_number(a) != arch_number(b) ? arch_number(a) - arch_number(b) : strcmp(a, b);
}

void archs_sort(Strings *archs) {
    if (archs->count) qsort(archs->items, archs->count, sizeof(const char *), compare_archs);
}

bool wrapper_is_available(const Wrapper *wrapper, const char *arch) {
    return wrapper->only_on.count ? strings_contain(wrapper->only_on, arch)
                                  : wrapper->min_arch <= arch_number(arch);
}

const Wrapper *wrapper_for_arch(const Wrapper *wrapper, int arch) {
    while (wrapper->older && arch < wrapper->older_below) wrapper = wrapper->older;
    return wrapper;
}

void wrapper_set_archs(Wrapper *wrapper, Strings available, Strings all) {
    int lowest = arch_number(available.items[0]);
    size_t from_lowest = 0;
    FOR_EACH(arch, all) from_lowest += arch_number(*arch) >= lowest;
    wrapper->min_arch = lowest > OLDEST_ARCH ? lowest : 0;
    wrapper->only_on = available.count == from_lowest ? (Strings){0} : available;
}

int arch_ptx_version(const char *arch) {
    static const int first_named_in[][2] = {{88, 90}, {100, 86}, {101, 86}, {103, 88}, {120, 87}, {121, 88}};
    for (size_t i = 0; i < COUNT(first_named_in); i++)
        if (first_named_in[i][0] == arch_number(arch)) return first_named_in[i][1];
    return arch_number(arch) <= 90 ? OLDEST_PTX : 90;
}
