#include "util/progress.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static bool is_quiet, is_showing;

void progress_set_quiet(bool quiet) {
    is_quiet = quiet;
}

void progress_clear(void) {
    if (is_showing) (void)fputs("\r\033[K", stderr);
    is_showing = false;
}

PRINTF(2, 0) static void say(const char *end, const char *format, va_list arguments) {
    Arena arena = {0};
    Text text = {.arena = &arena};
    text_add_list(&text, format, arguments);
    progress_clear();
    (void)fprintf(stderr, "texprobe: %s%s", printable(&arena, text.bytes), end);
    arena_free(&arena);
}

void progress_show(const char *format, ...) {
    if (is_quiet || !isatty(STDERR_FILENO) || equal(getenv("TERM"), "dumb")) return;
    va_list arguments;
    va_start(arguments, format);
    say("", format, arguments);
    va_end(arguments);
    is_showing = true;
}

void progress_note(const char *format, ...) {
    if (is_quiet) return;
    va_list arguments;
    va_start(arguments, format);
    say("\n", format, arguments);
    va_end(arguments);
}

void complain(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    say("\n", format, arguments);
    va_end(arguments);
}
