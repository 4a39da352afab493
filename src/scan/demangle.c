/* LLVM's C API has no demangler, but the libraries that are loaded with it do. Without them a name stays as
 * it is. LLVM's own symbols say that their argument is libstdc++'s string_view. */
#include "scan/demangle.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#define STRING_VIEW "St17basic_string_viewIcSt11char_traitsIcEE"

typedef struct {
    size_t size;
    const char *bytes;
} StringView;

typedef char *RuntimeDemangler(const char *symbol, char *buffer, size_t *size, int *status);
typedef char *CxxDemangler(StringView symbol, bool with_parameters);
typedef char *RustDemangler(StringView symbol);

const char *demangle(Arena *arena, const char *symbol) {
    enum { LONGEST = 16384 }; /* the demanglers recurse */
    char *name = NULL;
    StringView view = {strlen(symbol), symbol};
    if (starts_with(symbol, "_Z") && view.size < LONGEST) {
        RuntimeDemangler *runtime = (RuntimeDemangler *)dlsym(RTLD_DEFAULT, "__cxa_demangle");
        if (runtime) name = runtime(symbol, NULL, NULL, NULL);
        /* A C++ library that is older than clang does not know how it mangles concepts. */
        CxxDemangler *newer =
            name ? NULL : (CxxDemangler *)dlsym(RTLD_DEFAULT, "_ZN4llvm15itaniumDemangleE" STRING_VIEW "b");
        if (newer) name = newer(view, true);
    } else if (starts_with(symbol, "_R") && view.size < LONGEST) {
        RustDemangler *rust = (RustDemangler *)dlsym(RTLD_DEFAULT, "_ZN4llvm12rustDemangleE" STRING_VIEW);
        if (rust) name = rust(view);
    }
    const char *copy = format(arena, "%s", name ? name : symbol);
    free(name);
    return copy;
}
