/* Prints a made-up report, with its second argument as every name, so that the printers can be tested without
 * a GPU. */
#include "report.h"

#include <string.h>

int main(int argc, char **argv) {
    if (argc != 3) return 2;
    const char *name = argv[2];
    Report report = {.copy_bandwidth = 2000,
                     .texture_rate = 800,
                     .count = 3,
                     .rows = {{name, name, 2, 100, 400, name},
                              {name, "faster", 0.8, 250, 800, "texture units"},
                              {"other", "alone", 1, 50, 40, "memory"}}};
    snprintf(report.device, sizeof report.device, "%s", name);
    if (strcmp(argv[1], "table") == 0) print_table(stdout, &report);
    if (strcmp(argv[1], "json") == 0) print_json(stdout, &report);
    if (strcmp(argv[1], "svg") == 0) print_svg(stdout, &report);
    return 0;
}
