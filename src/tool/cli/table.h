/* Aligned tables and colour on stdout. Any text may go in: what could drive the terminal or break a row is
 * replaced. A table lives in its arena. */
#ifndef TEXPROBE_CLI_TABLE_H
#define TEXPROBE_CLI_TABLE_H

#include "util/text.h"

typedef enum { STYLE_PLAIN, STYLE_HEADING, STYLE_FAINT, STYLE_ACCENT, STYLE_GOOD, STYLE_BAD } Style;

typedef struct {
    const char *text;
    Style style;
    size_t column, width;
} TableCell;

enum { INDENT = 2 }; /* of a table under a heading */

/* Start with `Table table = {.arena = arena}`. */
typedef struct {
    Arena *arena;
    int indent;
    LIST(TableCell) cells;
} Table;

/* Each starts a row, with the cells up to a NULL. */
void table_heading(Table *table, ...) __attribute__((sentinel));
void table_row(Table *table, ...) __attribute__((sentinel));
/* Adds a cell to the last row, which may have been started with none. */
void table_cell(Table *table, Style style, const char *text);
/* A row of a label and its value, unless that is NULL or empty. */
void table_field(Table *table, const char *label, Style style, const char *value);
/* A field whose items run on over as many rows as they need. */
void table_wrapped_field(Table *table, const char *label, Strings items, const char *separator);
/* The last cell of a row is not padded, and does not widen its column. */
void table_print(const Table *table);
/* The same after an empty line. */
void table_print_section(const Table *table);

/* `text` on one line, in colour if stdout is a terminal and NO_COLOR is not set. */
const char *styled(Arena *arena, Style style, const char *text);

#endif
