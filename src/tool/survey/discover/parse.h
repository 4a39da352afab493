/* What the two kinds of discovery share: parsing, and reading a signature. */
#ifndef TEXPROBE_SURVEY_DISCOVER_PARSE_H
#define TEXPROBE_SURVEY_DISCOVER_PARSE_H

#include "survey/discover/discover.h"

#include <clang-c/Index.h>

typedef LIST(CXCursor) Cursors;

typedef struct Search {
    Arena *arena;
    const Toolchain *toolchain;
    Catalog *catalog;
    const char *source; /* what libclang parses */
    Headers headers;
    Strings paths; /* the files whose declarations count */
    /* Adds the calls that one parse declares. */
    void (*collect)(const struct Search *search, CXCursor root, Calls *calls);
    Origin origin;
} Search;

typedef struct Parse Parse;

/* Starts to parse the source for the unit's GPU; or, unless `pretended` is 0, for a __CUDA_ARCH__ that names
 * that one, such as 60 for sm_60. Several may run at once. Finish each before any process is started. */
Parse *parse_start(const Search *search, const Unit *unit, int pretended);
/* Adds the calls that it declares. */
bool parse_finish(const Search *search, Parse *parse, Calls *calls, Error *error);

const char *take_string(Arena *arena, CXString string);
Cursors cursor_children(Arena *arena, CXCursor cursor);
Cursors cursor_parameters(Arena *arena, CXCursor function);
Place cursor_place(Arena *arena, CXCursor cursor);

bool is_template_parameter(CXType type);
/* `element` stands for a template's parameter. Returns false for a type that no wrapper can have. */
bool read_type(Arena *arena, CXType type, Type element, Type *result);
/* Sets the call's place, result and parameters, or else its failure. The element type must be set already. */
void read_signature(const Search *search, CXCursor function, Call *call);

#endif
