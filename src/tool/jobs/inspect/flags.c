#include "jobs/inspect/flags.h"

#include "util/file.h"
#include "util/limits.h"

#include <string.h>

#define BLANKS " \t\r\n"

typedef enum {
    VALUE_NONE,
    VALUE_WORD,  /* the next word, or what follows "=" or a one-letter flag */
    VALUE_LIST,  /* the same, which nvcc splits at commas */
    VALUE_PATHS, /* the same, of paths */
} ValueKind;

typedef enum {
    FOR_BOTH,
    FOR_NVCC,   /* the device code that clang makes is the same without it */
    NEEDS_NVCC, /* it is not */
    FOR_CLANG,
    FOR_NEITHER, /* about outputs, or the host's code */
    FOR_HOST_COMPILER,
    FOR_PTXAS,
    LINKS_DEVICE_CODE,
    NAMES_ARCH,
    NAMES_MORE_FLAGS,
} Purpose;

static const struct {
    const char *spellings; /* FOR_BOTH passes on the first, and the others what was written */
    ValueKind value;
    Purpose purpose;
} known_flags[] = {
    {"-I --include-path", VALUE_PATHS, FOR_BOTH},
    {"-isystem --system-include", VALUE_PATHS, FOR_BOTH},
    {"-include --pre-include", VALUE_PATHS, FOR_BOTH},
    {"-D --define-macro", VALUE_WORD, FOR_BOTH},
    {"-U --undefine-macro", VALUE_LIST, FOR_BOTH},
    {"-std --std", VALUE_WORD, FOR_BOTH},
    {"-arch --gpu-architecture -gencode --generate-code --cuda-gpu-arch --offload-arch", VALUE_WORD,
     NAMES_ARCH},
    {"-optf --options-file", VALUE_PATHS, NAMES_MORE_FLAGS},
    {"-Xcompiler --compiler-options", VALUE_LIST, FOR_HOST_COMPILER},
    {"-Xptxas --ptxas-options", VALUE_LIST, FOR_PTXAS},
    {"-maxrregcount --maxrregcount", VALUE_WORD, FOR_PTXAS},
    {"-ccbin --compiler-bindir -Xcudafe -default-stream --default-stream -diag-suppress --diag-suppress "
     "-ftemplate-depth --ftemplate-depth -target-dir --target-directory -ldir --libdevice-directory "
     "-static-global-template-stub --static-global-template-stub -device-entity-has-hidden-visibility "
     "--device-entity-has-hidden-visibility -frandom-seed --frandom-seed",
     VALUE_WORD, FOR_NVCC},
    {"-expt-relaxed-constexpr --expt-relaxed-constexpr -extended-lambda --extended-lambda "
     "-expt-extended-lambda --expt-extended-lambda -forward-unknown-to-host-compiler "
     "--forward-unknown-to-host-compiler -forward-unknown-opts --forward-unknown-opts -m64 --m64 -noeh "
     "--no-exceptions -lineinfo --generate-line-info",
     VALUE_NONE, FOR_NVCC},
    {"-ftz --ftz -prec-div --prec-div -prec-sqrt --prec-sqrt -fmad --fmad "
     "-dopt --dopt -Xcicc -Ofc --Ofast-compile -e --entries -jtd --jump-table-density "
     "-device-stack-protector --device-stack-protector",
     VALUE_WORD, NEEDS_NVCC},
    {"-use_fast_math --use_fast_math -G --device-debug -restrict --restrict "
     "-keep-device-functions --keep-device-functions -ewp --extensible-whole-program "
     "-extra-device-vectorization --extra-device-vectorization",
     VALUE_NONE, NEEDS_NVCC},
    {"-rdc --relocatable-device-code", VALUE_WORD, LINKS_DEVICE_CODE},
    {"-dc --device-c -fgpu-rdc", VALUE_NONE, LINKS_DEVICE_CODE},
    {"-Xclang -mllvm", VALUE_WORD, FOR_CLANG},
    {"-o --output-file -x --x -MT --dependency-target-name -MF --dependency-output -MQ -L --library-path -l "
     "--library -code --gpu-code -Xlinker --linker-options -Xnvlink --nvlink-options -Xarchive "
     "--archive-options -Xfatbin -cudart --cudart -cudadevrt --cudadevrt -t --threads -split-compile "
     "--split-compile -Werror --Werror -diag-error --diag-error -diag-warn --diag-warn -odir "
     "--output-directory -keep-dir --keep-dir -compress-mode --compress-mode -time --time --optimize "
     "-ftemplate-backtrace-limit --ftemplate-backtrace-limit -fdevice-time-trace --fdevice-time-trace "
     "--cuda-path",
     VALUE_WORD, FOR_NEITHER},
    {"-c --compile -dw --device-w -ptx --ptx -cubin --cubin -fatbin --fatbin -optix-ir --optix-ir -shared "
     "--shared -lib --lib -link --link -run --run -dlto --dlink-time-opt -MD -MMD -MP "
     "--generate-dependencies-with-compile --generate-nonsystem-dependencies-with-compile -g --debug -pg "
     "--profile -keep --keep -save-temps --save-temps -v --verbose -src-in-ptx --source-in-ptx -res-usage "
     "--resource-usage -no-compress --no-compress -err-no --display-error-number -w --disable-warnings "
     "-allow-unsupported-compiler --allow-unsupported-compiler -use-local-env --use-local-env -fPIC -pthread",
     VALUE_NONE, FOR_NEITHER},
};

/* A flag as it was found. */
typedef struct {
    size_t row;
    const char *name, *value;
} Flag;

Strings split_command(Arena *arena, const char *line) {
    Strings words = {0};
    for (const char *at = line; *(at += strspn(at, BLANKS));) {
        Text word = {.arena = arena};
        for (char quote = 0; *at && (quote || !strchr(BLANKS, *at)); at++) {
            if (*at == quote || (!quote && (*at == '"' || *at == '\''))) {
                quote = quote ? 0 : *at;
                continue;
            }
            if (*at == '\\' && at[1] && (!quote || (quote == '"' && strchr("\"\\$`", at[1])))) at++;
            text_add_bytes(&word, at, 1);
        }
        list_add(arena, &words, text_string(&word));
    }
    return words;
}

/* `*at` moves past a value that is a word of its own. A bare -Werror is clang's, and has none. */
static bool match_flag(Arena *arena, const char *const **at, bool allows_joined, Flag *flag) {
    const char *word = **at, *next = (*at)[1];
    for (size_t row = 0; row < COUNT(known_flags); row++) {
        Strings spellings = split(arena, known_flags[row].spellings, " ");
        FOR_EACH(name, spellings) {
            if (!starts_with(word, *name)) continue;
            const char *rest = word + strlen(*name);
            bool takes_value = known_flags[row].value != VALUE_NONE;
            bool is_joined = allows_joined &&
                             (strchr("IDULl", (*name)[1]) && !(*name)[2] ? true : equal(*name, "-isystem"));
            if (*rest && !(takes_value && (*rest == '=' || is_joined))) continue;
            *flag = (Flag){row, known_flags[row].purpose == FOR_BOTH ? spellings.items[0] : *name,
                           rest + (*rest == '=')};
            if (takes_value && !*rest && next && !(equal(word, "-Werror") && *next == '-'))
                flag->value = *++*at;
            return true;
        }
    }
    return false;
}

static const char *path_from(Arena *arena, const char *directory, const char *path) {
    return directory && *path != '/' ? format(arena, "%s/%s", directory, path) : path;
}

/* From "sm_80", "compute_80" or "arch=compute_80,code=sm_86". "native" and "all" name none. */
static void take_arch(Arena *arena, const char *value, Flags *flags) {
    Strings words = split(arena, replace_all(arena, value, "compute_", "sm_"), "=,[]\"");
    FOR_EACH(word, words) {
        if (!arch_number(*word)) continue;
        if (!flags->arch || arch_number(*word) > arch_number(flags->arch)) flags->arch = *word;
        return;
    }
}

static void add_for_both(Arena *arena, const char *name, const char *value, Flags *flags) {
    if (equal(name, "-std")) {
        list_add(arena, &flags->by[COMPILER_CLANG], format(arena, "-std=%s", value));
        list_add(arena, &flags->by[COMPILER_NVCC],
                 format(arena, "-std=%s", replace_all(arena, value, "gnu", "c")));
        return;
    }
    strings_add(arena, &flags->by[COMPILER_NVCC], name, value, NULL);
    if (!equal(name, "-D")) {
        strings_add(arena, &flags->by[COMPILER_CLANG], name, value, NULL);
        return;
    }
    /* nvcc starts another macro at each comma that is neither escaped nor in quotes. */
    bool is_list = !strpbrk(value, "\\\"(");
    Strings macros = split(arena, replace_all(arena, value, "\\,", ","), is_list ? "," : "");
    FOR_EACH(macro, macros) strings_add(arena, &flags->by[COMPILER_CLANG], name, *macro, NULL);
}

static bool is_one_of(Arena *arena, const char *word, const char *words) {
    return strings_contain(split(arena, words, " "), word);
}

/* Builds often spell out a default, which changes nothing. But clang has no -prec-sqrt=true. */
static void add_for_nvcc(Arena *arena, Flag flag, const char *value, Flags *flags) {
    const char *name = flag.name + strspn(flag.name, "-");
    bool is_default =
        is_one_of(arena, format(arena, "%s=%s", name, value), "ftz=false prec-div=true fmad=true");
    if (known_flags[flag.row].purpose == NEEDS_NVCC && !is_default && !flags->nvcc_only)
        flags->nvcc_only = flag.name;
    flags->has_lines |= is_one_of(arena, name, "lineinfo generate-line-info G device-debug");
    strings_add(arena, &flags->by[COMPILER_NVCC], flag.name, *value ? value : NULL, NULL);
}

static void set_relocatable(Arena *arena, bool is_on, Flags *flags) {
    list_add(arena, &flags->by[COMPILER_NVCC], is_on ? "-rdc=true" : "-rdc=false");
    strings_add(arena, &flags->by[COMPILER_CLANG], is_on ? "-fgpu-rdc" : "-fno-gpu-rdc",
                is_on ? "-D__CUDACC_RDC__" : "-U__CUDACC_RDC__", NULL);
}

static bool add_flag_file(Arena *arena, const char *path, const char *directory, Flags *flags, Error *error) {
    enum { MOST_DEPTH = 4 };
    Text text;
    if (flags->open_files == MOST_DEPTH)
        return fail(error, "the flags in %s lead back to that file, or through too many. Take that out.",
                    path);
    if (!file_read(arena, path, LIMIT_SOURCE_BYTES, &text, error)) return false;
    flags->open_files++;
    bool ok = flags_add(arena, split_command(arena, skip_bom(text_string(&text))), directory, flags, error);
    flags->open_files--;
    return ok;
}

/* Of the host compiler's flags, only those for its preprocessor reach the device's code. */
static bool add_host_flags(Arena *arena, const char *value, const char *directory, Flags *flags,
                           Error *error) {
    Strings words = split(arena, value, ", "), kept = {0};
    FOR_EACH(word, words) {
        if (strlen(*word) > 2 && **word == '-' && strchr("DUI", (*word)[1])) list_add(arena, &kept, *word);
        if (starts_with(*word, "-fopenmp") || ends_with(*word, "signed-char"))
            strings_add(arena, &flags->by[COMPILER_NVCC], "-Xcompiler", *word, NULL);
    }
    return flags_add(arena, kept, directory, flags, error);
}

static bool apply_flag(Arena *arena, Flag flag, const char *value, const char *directory, Flags *flags,
                       Error *error) {
    Purpose purpose = known_flags[flag.row].purpose;
    if (known_flags[flag.row].value == VALUE_PATHS &&
        (!equal(flag.name, "-include") || is_file(path_from(arena, directory, value))))
        value = path_from(arena, directory, value);
    switch (purpose) {
    case FOR_BOTH: add_for_both(arena, flag.name, value, flags); break;
    case NEEDS_NVCC:
    case FOR_NVCC: add_for_nvcc(arena, flag, value, flags); break;
    case LINKS_DEVICE_CODE: set_relocatable(arena, !equal(value, "false"), flags); break;
    case FOR_CLANG: strings_add(arena, &flags->by[COMPILER_CLANG], flag.name, value, NULL); break;
    case FOR_PTXAS: {
        bool limits_registers = strstr(flag.name, "maxrregcount");
        Strings words =
            split(arena, limits_registers ? format(arena, "-maxrregcount=%s", value) : value, " ");
        FOR_EACH(word, words) list_add(arena, &flags->ptxas, *word);
        strings_add(arena, &flags->by[COMPILER_NVCC], flag.name, value, NULL);
        break;
    }
    case NAMES_ARCH: take_arch(arena, value, flags); break;
    case FOR_HOST_COMPILER: return add_host_flags(arena, value, directory, flags, error);
    case NAMES_MORE_FLAGS: return add_flag_file(arena, value, directory, flags, error);
    case FOR_NEITHER: break;
    }
    return true;
}

static bool is_level(const char *word) {
    return starts_with(word, "-O") && word[2] && strchr("0123sz", word[2]) && !word[3];
}

/* Both compilers run with their warnings off. -Wp, carries flags for the preprocessor. */
static bool is_warning(const char *word) {
    return (starts_with(word, "-W") && !starts_with(word, "-Wp,")) || starts_with(word, "--W");
}

bool flags_add(Arena *arena, Strings words, const char *directory, Flags *flags, Error *error) {
    for (const char *const *at = words.items; at && *at; at++) {
        Flag flag;
        if (is_level(*at)) {
            flags->level = *at;
        } else if (**at == '@' && directory) {
            if (!add_flag_file(arena, path_from(arena, directory, *at + 1), directory, flags, error))
                return false;
        } else if (match_flag(arena, &at, false, &flag) || match_flag(arena, &at, true, &flag)) {
            Strings values =
                known_flags[flag.row].value >= VALUE_LIST ? split(arena, flag.value, ",") : (Strings){0};
            if (!values.count) list_add(arena, &values, flag.value);
            FOR_EACH(value, values) {
                if (!apply_flag(arena, flag, *value, directory, flags, error)) return false;
            }
        } else if (starts_with(*at, "-Wno-")) { /* some of clang's warnings are errors until they are named */
            list_add(arena, &flags->by[COMPILER_CLANG], *at);
        } else if (!is_warning(*at)) {
            for (Compiler compiler = 0; compiler < COMPILER_COUNT; compiler++)
                list_add(arena, &flags->by[compiler], *at);
        }
    }
    return true;
}
