// LLVM's C API has no demangler, so this is the tool's one file of C++.
extern "C" {
#include "toolchain/llvm/demangle.h"
}

#include <cstdlib>
#include <cstring>
#include <cxxabi.h>
#include <llvm/Demangle/Demangle.h>

namespace {

// From malloc; null if the symbol is not mangled.
char *readable_name(const char *symbol) {
    constexpr size_t longest = 16384; // the demanglers recurse
    if (std::strlen(symbol) >= longest) return nullptr;
    // In relocatable code nvcc puts the file's name before the symbol of a static function.
    if (starts_with(symbol, "__nv_static_") && std::strstr(symbol, "__Z"))
        symbol = std::strstr(symbol, "__Z") + 1;
    if (starts_with(symbol, "_R")) return llvm::rustDemangle(symbol);
    if (!starts_with(symbol, "_Z")) return nullptr;
    // The C++ library spells names as c++filt does, but one that is older than clang does not know how it
    // mangles concepts.
    char *name = abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr);
    return name ? name : llvm::itaniumDemangle(symbol);
}

} // namespace

const char *demangle(Arena *arena, const char *symbol) {
    char *name = readable_name(symbol);
    const char *copy = format(arena, "%s", name ? name : symbol);
    std::free(name);
    return copy;
}
