/* test_runtime [--cpu] GROUP... */
#include "harness.h"

#include <stdio.h>

int main(int argc, char **argv) {
    setvbuf(stdout, NULL, _IOLBF, 0);
    on_cpu = argc > 1 && strcmp(argv[1], "--cpu") == 0;
    if (!on_cpu && tp_device_check() == TP_ERROR_NO_DEVICE) skip_group(tp_last_error());
    for (int i = 1; i < argc; i++) {
#define X(name)                                                                                              \
    if (strcmp(argv[i], #name) == 0) test_##name();
        GROUPS(X)
#undef X
    }
    return finish_tests();
}
