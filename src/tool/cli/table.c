#include "cli/table.h"

#include "util/json.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>

enum { GAP = 2, NO_COLUMN = -1, WRAP_WIDTH = 80 };

static bool uses_colour(void) {
    static int answer = -1;
    if (answer < 0) {
        const char *refusal = getenv("NO_COLOR");
        answer = isatty(STDOUT_FILENO) && !(refusal && *refusal) && !equal(getenv("TERM"), "dumb");
    }
    return answer;
}

static const char *one_line(Arena *arena, const char *text) {
    char *line = printable(arena, as_utf8(arena, text));
    for (char *at = strpbrk(line, "\t\n"); at; at = strpbrk(at, "\t\n")) *at = ' ';
    return line;
}

static const char *paint(Arena *arena, Style style, const char *text) {
    static const char *const codes[] = {[STYLE_HEADING] = "1",
                                        [STYLE_FAINT] = "2",
                                        [STYLE_ACCENT] = "36",
                                        [STYLE_GOOD] = "32",
                                        [STYLE_BAD] = "31"};
    return style && *text && uses_colour() ? format(arena, "\033[%sm%s\033[0m", codes[style], text) : text;
}

const char *styled(Arena *arena, Style style, const char *text) {
    return paint(arena, style, one_line(arena, text));
}

/* In columns of the terminal. Text is UTF-8 whatever the locale says. */
static size_t width_of(Arena *arena, const char *text) {
    static locale_t utf8;
    size_t ascii = 0, size = strlen(text);
    while (ascii < size && (unsigned char)text[ascii] < 0x80) ascii++;
    if (ascii < size && !utf8) utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    if (ascii == size || !utf8) return size;
    locale_t before = uselocale(utf8);
    wchar_t *wide = arena_new(arena, wchar_t, size + 1);
    int width = mbstowcs(wide, text, size) == (size_t)-1 ? -1 : wcswidth(wide, size);
    uselocale(before);
    return width < 0 ? size : (size_t)width;
}

void table_cell(Table *table, Style style, const char *text) {
    size_t column = table->cells.count ? table->cells.items[table->cells.count - 1].column + 1 : 0;
    text = one_line(table->arena, text);
    list_add(table->arena, &table->cells, (TableCell){text, style, column, width_of(table->arena, text)});
}

/* The cells of all rows are one list, in which a cell with no text marks the start of each row. */
static void add_row(Table *table, Style style, va_list cells) {
    list_add(table->arena, &table->cells, (TableCell){.column = (size_t)NO_COLUMN});
    for (const char *text = va_arg(cells, const char *); text; text = va_arg(cells, const char *))
        table_cell(table, style, text);
}

void table_heading(Table *table, ...) {
    va_list cells;
    va_start(cells, table);
    add_row(table, STYLE_HEADING, cells);
    va_end(cells);
}

void table_row(Table *table, ...) {
    va_list cells;
    va_start(cells, table);
    add_row(table, STYLE_PLAIN, cells);
    va_end(cells);
}

void table_field(Table *table, const char *label, Style style, const char *value) {
    if (!value || !*value) return;
    table_row(table, NULL);
    table_cell(table, STYLE_FAINT, label);
    table_cell(table, style, value);
}

void table_wrapped_field(Table *table, const char *label, Strings items, const char *separator) {
    Text line = {.arena = table->arena};
    for (size_t i = 0; i < items.count; i++) {
        bool is_last = i + 1 == items.count;
        text_add(&line, "%s%s%s", line.size ? " " : "", items.items[i], is_last ? "" : separator);
        if (!is_last && line.size + strlen(items.items[i + 1]) < WRAP_WIDTH) continue;
        table_field(table, label, STYLE_PLAIN, line.bytes);
        label = "";
        line = (Text){.arena = table->arena};
    }
}

void table_print_section(const Table *table) {
    putchar('\n');
    table_print(table);
}

void table_print(const Table *table) {
    LIST(size_t) widths = {0};
    FOR_EACH(cell, table->cells) {
        if (!cell->text) continue;
        while (cell->column >= widths.count) list_add(table->arena, &widths, 0);
        if (cell[1].text && cell->width > widths.items[cell->column])
            widths.items[cell->column] = cell->width;
    }
    size_t owed = (size_t)table->indent; /* spaces wait for text, so that no line ends in one */
    FOR_EACH(cell, table->cells) {
        if (cell->text && *cell->text) {
            printf("%*s%s", (int)owed, "", paint(table->arena, cell->style, cell->text));
            owed = 0;
        }
        if (!cell[1].text) {
            putchar('\n');
            owed = (size_t)table->indent;
        } else if (cell->text && widths.items && widths.items[cell->column]) {
            owed += widths.items[cell->column] - cell->width + GAP;
        }
    }
}
