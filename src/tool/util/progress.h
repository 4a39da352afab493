/* What texprobe says on stderr while it works. Nothing here is a result. */
#ifndef TEXPROBE_UTIL_PROGRESS_H
#define TEXPROBE_UTIL_PROGRESS_H

#include "util/text.h"

/* Silences progress_show and progress_note, but not warnings. */
void progress_set_quiet(bool quiet);
/* Shows a line that the next one replaces, and only on a terminal. */
void progress_show(const char *format, ...) PRINTF(1, 2);
/* Removes that line. Call it before printing a result. */
void progress_clear(void);
void progress_note(const char *format, ...) PRINTF(1, 2);
/* Prints "texprobe: " and a warning or an error, whether quiet or not. */
void complain(const char *format, ...) PRINTF(1, 2);

#endif
