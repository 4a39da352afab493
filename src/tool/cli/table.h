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
/* The last cell of a row is not padded, and does not widen its column. */
void table_print(const Table *table);

/* `text` on one line, in colour if stdout is a terminal and NO_COLOR is not set. */
const char *styled(Arena *arena, Style style, const char *text);

#endif
