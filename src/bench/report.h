/* The figures of one run of texprobe-bench, and the three ways to print them. */
#ifndef TEXPROBE_BENCH_REPORT_H
#define TEXPROBE_BENCH_REPORT_H

#include <stdbool.h>
#include <stdio.h>

enum { MAX_ROWS = 64 };

/* Rows of one group follow each other and compute the same sums. The first is the others' baseline. */
typedef struct Row {
    const char *group, *name;
    double milliseconds;
    double rate, limit; /* in billions of samples a second */
    const char *limited_by;
} Row;

typedef struct Report {
    char device[256];
    double copy_bandwidth; /* GB/s, read plus written */
    double texture_rate;   /* billions of fetches a second */
    size_t count;
    Row rows[MAX_ROWS];
} Report;

void print_table(FILE *out, const Report *report);
void print_json(FILE *out, const Report *report);
void print_svg(FILE *out, const Report *report);

#endif
