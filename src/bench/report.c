#include "report.h"

#include <string.h>

typedef enum Medium { TERMINAL, JSON, XML } Medium;

/* Writes ASCII alone, so that no name can break the medium's encoding or steer a terminal. */
static int print_text(FILE *out, const char *text, Medium medium) {
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (*at < ' ' || *at > '~')
            fputc('?', out);
        else if (medium == JSON && strchr("\"\\", *at))
            fprintf(out, "\\%c", *at);
        else if (medium == XML && strchr("<>&\"'", *at))
            fprintf(out, "&#%d;", *at);
        else
            fputc(*at, out);
    }
    return (int)strlen(text);
}

static bool starts_group(const Report *report, size_t index) {
    return index == 0 || strcmp(report->rows[index].group, report->rows[index - 1].group) != 0;
}

static double speedup(const Report *report, size_t index) {
    size_t baseline = index;
    while (!starts_group(report, baseline)) baseline--;
    return report->rows[index].rate / report->rows[baseline].rate;
}

void print_table(FILE *out, const Report *report) {
    enum { NAME_WIDTH = 32 };
    print_text(out, report->device, TERMINAL);
    fprintf(out, ": copies %.0f GB/s; its texture units can fetch %.0f Gsample/s\n\n", report->copy_bandwidth,
            report->texture_rate);
    fprintf(out, "  %*s %8s %10s %8s %8s  %s\n", NAME_WIDTH, "", "ms", "Gsample/s", "speed-up", "limit",
            "set by");
    for (size_t i = 0; i < report->count; i++) {
        const Row *row = &report->rows[i];
        if (starts_group(report, i)) {
            print_text(out, row->group, TERMINAL);
            fputc('\n', out);
        }
        fputs("  ", out);
        int length = print_text(out, row->name, TERMINAL);
        fprintf(out, "%*s %8.3f %10.1f %7.2fx %8.1f  ", length < NAME_WIDTH ? NAME_WIDTH - length : 0, "",
                row->milliseconds, row->rate, speedup(report, i), row->limit);
        print_text(out, row->limited_by, TERMINAL);
        fputc('\n', out);
    }
}

static void print_member(FILE *out, const char *key, const char *text) {
    fprintf(out, "\"%s\": \"", key);
    print_text(out, text, JSON);
    fputs("\", ", out);
}

void print_json(FILE *out, const Report *report) {
    fputs("{\"format\": 1, ", out);
    print_member(out, "device", report->device);
    fprintf(out, "\"copy_gb_per_s\": %.6g, \"texture_gsamples_per_s\": %.6g, \"rows\": [",
            report->copy_bandwidth, report->texture_rate);
    for (size_t i = 0; i < report->count; i++) {
        const Row *row = &report->rows[i];
        fputs(i ? ",\n  {" : "\n  {", out);
        print_member(out, "group", row->group);
        print_member(out, "name", row->name);
        print_member(out, "limited_by", row->limited_by);
        fprintf(out,
                "\"milliseconds\": %.6g, \"gsamples_per_s\": %.6g, \"limit_gsamples_per_s\": %.6g, "
                "\"speedup\": %.6g}",
                row->milliseconds, row->rate, row->limit, speedup(report, i));
    }
    fputs("\n]}\n", out);
}

enum {
    CHART_WIDTH = 760,
    MARGIN = 16,
    HEADING = 56,
    LINE = 20,
    BAR_LEFT = 250,
    BAR_WIDTH = 340,
    BAR_HEIGHT = 14
};

static void print_label(FILE *out, int x, int y, const char *attributes, const char *text) {
    fprintf(out, "<text x=\"%d\" y=\"%d\"%s>", x, y, attributes);
    print_text(out, text, XML);
    fputs("</text>\n", out);
}

static void print_bar(FILE *out, int baseline, double share, const char *color) {
    fprintf(out, "<rect x=\"%d\" y=\"%d\" width=\"%.1f\" height=\"%d\" fill=\"%s\"/>\n", BAR_LEFT,
            baseline - BAR_HEIGHT + 3, (double)BAR_WIDTH * (share < 1 ? share : 1), BAR_HEIGHT, color);
}

/* Rates differ fiftyfold between groups, so each group has its own scale: its highest limit or rate. */
static double group_scale(const Report *report, size_t first) {
    double scale = 0;
    for (size_t i = first; i < report->count && (i == first || !starts_group(report, i)); i++) {
        if (report->rows[i].rate > scale) scale = report->rows[i].rate;
        if (report->rows[i].limit > scale) scale = report->rows[i].limit;
    }
    return scale;
}

void print_svg(FILE *out, const Report *report) {
    int height = HEADING + MARGIN, y = HEADING;
    for (size_t i = 0; i < report->count; i++) height += starts_group(report, i) ? LINE * 5 / 2 : LINE;
    fprintf(out,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" font-family=\"sans-serif\" "
            "font-size=\"13\" fill=\"#1f2328\">\n<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
            CHART_WIDTH, height);
    print_label(out, MARGIN, MARGIN + 12, " font-size=\"16\" font-weight=\"bold\"", report->device);
    print_label(out, MARGIN, MARGIN + 32, "",
                "Gsample/s: measured in blue, the hardware's limit in grey. Each group has its own scale.");
    double scale = 1;
    for (size_t i = 0; i < report->count; i++) {
        const Row *row = &report->rows[i];
        if (starts_group(report, i)) {
            y += LINE * 3 / 2;
            print_label(out, MARGIN, y, " font-weight=\"bold\"", row->group);
            scale = group_scale(report, i);
        }
        y += LINE;
        print_label(out, 2 * MARGIN, y, "", row->name);
        print_bar(out, y, row->limit / scale, "#dde1e6");
        print_bar(out, y, row->rate / scale, "#2166ac");
        char figures[96];
        snprintf(figures, sizeof figures, "%.0f of %.0f (%.2fx)", row->rate, row->limit, speedup(report, i));
        print_label(out, BAR_LEFT + BAR_WIDTH + 10, y, "", figures);
    }
    fputs("</svg>\n", out);
}
