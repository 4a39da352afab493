/* Toolkits of a few bytes each, in every layout and every place. */
#include "support/suite.h"
#include "toolchain/toolkit.h"
#include "util/file.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static Arena arena;
static Error error;
static const char *top;

static const char *at(const char *path) {
    return format(&arena, "%s/%s", top, path);
}

static void put(const char *folder, const char *name, const char *text) {
    const char *path = format(&arena, "%s/%s", at(folder), name);
    ck_assert(make_directories(&arena, path_parent(&arena, path), &error));
    ck_assert(file_write(path, text, strlen(text), &error));
    ck_assert_int_eq(chmod(path, 0755), 0);
}

static void put_runtime(const char *folder, int version) {
    put(folder, "include/cuda_runtime_api.h", format(&arena, "#define CUDART_VERSION  %d\r\n", version));
}

static void put_compiler(const char *folder) {
    put(folder, "include/crt/host_config.h", "");
    put(folder, "bin/ptxas", "");
}

static void put_toolkit(const char *folder, int version) {
    put_runtime(folder, version);
    put_compiler(folder);
    put(folder, "bin/nvcc", "");
    put(folder, "bin/nvcc.profile", "");
}

static void set_up(void) {
    top = path_resolve(&arena, mkdtemp(format(&arena, "/tmp/texprobe [a] XXXXXX")));
    const char *names[] = {"CUDA_HOME",  "CUDA_PATH", "CONDA_PREFIX", "VIRTUAL_ENV",
                           "PYTHONPATH", "PATH",      "HOME"};
    for (size_t i = 0; i < COUNT(names); i++) unsetenv(names[i]);
}

static void tear_down(void) {
    remove_tree(top);
    arena_free(&arena);
}

#define PACKAGES "venv/lib/python3.12/site-packages"
#define OLD_PACKAGES "old/lib/python3.9/site-packages"

static const struct {
    const char *given, *root, *clang_root, *version, *fix;
    bool has_nvcc;
} names[] = {
    {"cuda", "cuda", "cuda", "13.2", "apt-get install cuda-nvcc-13-2", true},
    {"conda", "conda", "conda/targets/x86_64-linux", "12.4", "cuda-version=12.4", true},
    {"conda/targets/x86_64-linux", "conda", "conda/targets/x86_64-linux", "12.4", "conda' -c conda-forge",
     true},
    {"usr", "usr", "usr", "12.0", "nvidia-cuda-toolkit", true},
    {"usr/lib/cuda", "usr", "usr", "12.0", "nvidia-cuda-toolkit", true},
    {"usr/lib/nvidia-cuda-toolkit", "usr", "usr", "12.0", "nvidia-cuda-toolkit", true},
    {"venv", PACKAGES "/nvidia/cu13", PACKAGES "/nvidia/cu13", "13.0", "]==13.0.*", true},
    {PACKAGES, PACKAGES "/nvidia/cu13", PACKAGES "/nvidia/cu13", "13.0", "]==13.0.*", true},
    {PACKAGES "/nvidia", PACKAGES "/nvidia/cu13", PACKAGES "/nvidia/cu13", "13.0", "]==13.0.*", true},
    {"old", OLD_PACKAGES "/nvidia", OLD_PACKAGES "/nvidia/cuda_nvcc", "12.9", "cu12==12.9.*", false},
    {OLD_PACKAGES "/nvidia/cuda_nvcc", OLD_PACKAGES "/nvidia", OLD_PACKAGES "/nvidia/cuda_nvcc", "12.9",
     "cu12", false},
    {OLD_PACKAGES "/nvidia/cuda_runtime", OLD_PACKAGES "/nvidia", OLD_PACKAGES "/nvidia/cuda_nvcc", "12.9",
     "cu12", false},
};

START_TEST(each_name_of_each_layout_opens) {
    put_toolkit("cuda", 13020);
    put_toolkit("conda/targets/x86_64-linux", 12040);
    put("conda", "bin/nvcc", "");
    put("conda", "bin/ptxas", "");
    put("conda", "conda-meta/history", "");
    put_toolkit("usr", 12000);
    put("usr/lib", "cuda/version.txt", "");
    put("usr/lib", "nvidia-cuda-toolkit/bin/nvcc", "");
    put_toolkit(PACKAGES "/nvidia/cu13", 13000);
    put_runtime(OLD_PACKAGES "/nvidia/cuda_runtime", 12090);
    put_compiler(OLD_PACKAGES "/nvidia/cuda_nvcc");

    Toolkit toolkit;
    ck_assert_msg(toolkit_find(&arena, at(names[_i].given), &toolkit, &error), "%s", error.message);
    ck_assert_str_eq(toolkit.root, at(names[_i].root));
    ck_assert_str_eq(toolkit.clang_root, at(names[_i].clang_root));
    ck_assert_str_eq(toolkit.version, names[_i].version);
    ck_assert_pstr_eq(toolkit.nvcc, names[_i].has_nvcc ? format(&arena, "%s/bin/nvcc", toolkit.root) : NULL);
    ck_assert_ptr_nonnull(toolkit.ptxas);
    assert_contains(toolkit_nvcc_command(&arena, &toolkit), names[_i].fix);
}
END_TEST

START_TEST(the_search_has_its_order) {
    static const struct {
        const char *root, *found_by;
    } order[] = {
        {"named", "CUDA_HOME"},
        {"also named", "CUDA_PATH"},
        {"on path", "nvcc on PATH"},
        {"usr/local/cuda-12.4", "a default prefix"},
        {"opt/cuda", "a default prefix"},
        {"usr/local/cuda-12.10", "a default prefix"},
        {"usr/local/cuda-12.9", "a default prefix"},
        {"opt/nvidia/hpc_sdk/Linux_x86_64/25.9/cuda/13.0", "a default prefix"},
        {"conda", "CONDA_PREFIX"},
        {"usr", "the distribution's package"},
        {PACKAGES "/nvidia/cu13", "VIRTUAL_ENV"},
        {"target/nvidia/cu13", "PYTHONPATH"},
        {OLD_PACKAGES "/nvidia/cu13", "pip"},
        {"home/.local/lib/python3.11/site-packages/nvidia/cu13", "pip"},
        {"usr/local/lib/python3.11/dist-packages/nvidia/cu13", "pip"},
    };
    ck_assert_uint_eq(toolkit_search(&arena, top).count, 0);
    for (size_t i = 0; i < COUNT(order); i++) put_toolkit(order[i].root, 13000);
    put_runtime("usr/local/cuda-13.1", 13010); /* unusable: it has no compiler */
    put("old", "bin/python3", "");
    ck_assert_int_eq(symlink("cuda-12.4", at("usr/local/cuda")), 0);
    ck_assert_int_eq(symlink(at("on path/bin/nvcc"), at("old/bin/nvcc")), 0);
    const char *variables[][2] = {
        {"CUDA_HOME", "named"},  {"CUDA_PATH", "also named"}, {"PATH", "old/bin"}, {"CONDA_PREFIX", "conda"},
        {"VIRTUAL_ENV", "venv"}, {"PYTHONPATH", "target"},    {"HOME", "home"},
    };
    for (size_t i = 0; i < COUNT(variables); i++) setenv(variables[i][0], at(variables[i][1]), 1);

    Toolkits found = toolkit_search(&arena, top);
    ck_assert_uint_eq(found.count, COUNT(order));
    for (size_t i = 0; i < COUNT(order); i++) {
        ck_assert_str_eq(found.items[i].root, at(order[i].root));
        ck_assert_str_eq(found.items[i].found_by, order[i].found_by);
    }
}
END_TEST

START_TEST(what_is_no_toolkit_is_explained) {
    Toolkit toolkit;
    ck_assert(!toolkit_find(&arena, top, &toolkit, &error));
    assert_contains(error.message, "is not a CUDA toolkit");
    put_runtime("torch/nvidia/cuda_runtime", 12080);
    ck_assert(!toolkit_find(&arena, at("torch"), &toolkit, &error));
    assert_contains(error.message, "pip install 'nvidia-cuda-nvcc-cu12==12.8.*'");
    put("empty", "include/cuda_runtime_api.h", "");
    ck_assert(!toolkit_find(&arena, at("empty"), &toolkit, &error));
    assert_contains(error.message, "defines no CUDART_VERSION");

    put_toolkit("good", 13000);
    setenv("CUDA_PATH", at("good"), 1);
    setenv("CUDA_HOME", at("gone"), 1);
    ck_assert(!toolkit_find(&arena, NULL, &toolkit, &error));
    assert_contains(error.message, "CUDA_HOME names it");
    setenv("CUDA_HOME", "", 1);
    ck_assert(toolkit_find(&arena, NULL, &toolkit, &error));
    ck_assert_str_eq(toolkit.root, at("good"));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, each_name_of_each_layout_opens, 0, COUNT(names));
    tcase_add_test(tests, the_search_has_its_order);
    tcase_add_test(tests, what_is_no_toolkit_is_explained);
}
