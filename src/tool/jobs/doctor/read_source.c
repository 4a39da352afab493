/* One pass over a file's tokens. A name is judged by the two tokens before it and by looking ahead, and the
 * branches of each #if are followed far enough to skip those that this toolkit cannot take. */
#include "jobs/doctor/libraries.h"
#include "jobs/doctor/readers.h"

#include <stdlib.h>

/* An #if whose #endif has not come yet. */
typedef struct {
    const char *start;
    bool is_skipped;       /* the branch at hand */
    bool is_settled;       /* a branch so far is certain to be taken */
    bool is_certain;       /* the branch at hand is */
    bool has_doubt;        /* a branch so far may be taken or not */
    bool tests_version;    /* some condition so far does */
    bool hides_references; /* the first branch is skipped and has some, and no other has come */
} Conditional;

enum { DEEPEST = 64 };

typedef struct {
    Sightings *sightings;
    Lexer lexer;
    Token previous, before_previous;
    Conditional open[DEEPEST];
    int braces;               /* that are open */
    size_t depth;             /* may pass DEEPEST; the deeper ones are read as if taken */
    bool lacks_warp_barriers; /* the file has shared memory, and no __syncwarp */
    long stride;              /* of the last `+ NUMBER]` since a __syncthreads, or 0 */
    size_t skipped_depth;     /* of the outermost that is skipped, or 0 */
} Reader;

static bool has_device_code(const Sightings *sightings) {
    return ends_with(sightings->file, ".cu") || ends_with(sightings->file, ".cuh") ||
           strstr(sightings->text, "__device__") || strstr(sightings->text, "__global__");
}

/* How many arguments the call ahead has, or 0 if there is none. Sets `wanted` to the start of that one. */
static unsigned read_arguments(Lexer lexer, unsigned position, Token *wanted) {
    enum { LONGEST = 2000 }; /* tokens; so that unclosed calls cost no more than the file's length */
    if (!token_is(next_token(&lexer), "(")) return 0;
    unsigned count = 1, depth = 1;
    if (position == 1) *wanted = peek_token(lexer);
    for (int tokens = 0; depth && tokens < LONGEST; tokens++) {
        Token token = next_token(&lexer);
        if (token.kind != TOKEN_SIGN) continue;
        if (strchr("([{", *token.start)) depth++;
        if (strchr(")]}", *token.start)) depth--;
        if (depth == 1 && *token.start == ',' && ++count == position) *wanted = peek_token(lexer);
    }
    return depth ? 0 : count;
}

static bool is_member(const Reader *reader) {
    return token_is(reader->previous, ".") || token_is(reader->previous, "->");
}

/* `space` may be NULL, for any. */
static bool is_in_namespace(const Reader *reader, const char *space) {
    Token name = reader->before_previous;
    return token_is(reader->previous, "::") && name.kind == TOKEN_NAME && !token_is(name, "return") &&
           (!space || (strncmp(space, name.start, name.size) == 0 && space[name.size] == ':'));
}

/* As a macro, an enumerator or a function. */
static bool is_being_defined(const Reader *reader) {
    Token previous = reader->previous;
    if (token_is(previous, "define")) return true;
    if (token_is(previous, "{") || token_is(previous, ",")) return token_is(peek_token(reader->lexer), "=");
    return previous.kind == TOKEN_NAME && token_is(peek_token(reader->lexer), "(") &&
           !token_is(previous, "return") && !token_is(previous, "else") && !token_is(previous, "do") &&
           !token_is(reader->before_previous, "define");
}

/* Tells texture<float> from `texture < count`, which does not close before the statement goes on. */
static bool has_template_arguments(Lexer lexer) {
    if (!token_is(next_token(&lexer), "<")) return false;
    for (int tokens = 0; tokens < 40; tokens++) {
        Token token = next_token(&lexer);
        if (token.kind == TOKEN_SIGN && strchr(">;)&|?{", *token.start)) return *token.start == '>';
    }
    return false;
}

/* Only a body tells the list from the statement `if (failed) throw(error);`. An empty list is still allowed.
 */
static bool has_throw_list(Lexer lexer) {
    if (!token_is(next_token(&lexer), "(") || peek_token(lexer).kind != TOKEN_NAME) return false;
    for (int tokens = 0; tokens < 40; tokens++)
        if (token_is(next_token(&lexer), ")")) return token_is(next_token(&lexer), "{");
    return false;
}

/* The usual guards test the toolkit's version, or whether __CUDA_ARCH__ is defined. */
static bool is_guarded(const Reader *reader) {
    for (size_t at = 0; at < reader->depth && at < DEEPEST; at++) {
        const char *line = reader->open[at].start;
        size_t size = strcspn(line, "\n");
        if (reader->open[at].tests_version || (memmem(line, size, "def", strlen("def")) &&
                                               memmem(line, size, "__CUDA_ARCH__", strlen("__CUDA_ARCH__"))))
            return true;
    }
    return false;
}

static bool defines_for_double(const Reader *reader) {
    Lexer lexer = reader->lexer;
    return reader->braces <= 0 && token_is(reader->previous, "double") && token_is(next_token(&lexer), "(") &&
           token_is(next_token(&lexer), "double") && !is_guarded(reader);
}

static bool matches(const Reader *reader, const Entry *entry) {
    const Removal *removal = entry->removal;
    bool is_plain = !is_member(reader) && !is_in_namespace(reader, NULL);
    Token argument = {0};
    unsigned count = 0;
    switch (removal->form) {
    case FORM_NAME: return !is_member(reader);
    case FORM_TEMPLATE: return is_plain && has_template_arguments(reader->lexer);
    case FORM_MEMBER: return is_member(reader);
    case FORM_DEVICE_CALL:
        return is_plain && token_is(peek_token(reader->lexer), "(") && has_device_code(reader->sightings);
    case FORM_ARGUMENTS:
        count = read_arguments(reader->lexer, 0, &argument);
        return count >= removal->fewest && count <= removal->most;
    case FORM_STRING:
        return read_arguments(reader->lexer, removal->most, &argument) && argument.kind == TOKEN_STRING;
    case FORM_THROW_LIST: return has_throw_list(reader->lexer);
    case FORM_OWN_DOUBLE: return defines_for_double(reader);
    case FORM_QUALIFIED: return is_in_namespace(reader, entry->name);
    default: return false;
    }
}

static void sight_warp_in_step(Reader *reader, Token token) {
    sight(reader->sightings, removal_with_id("warp-in-step"), "a warp without __syncwarp", token.start);
}

/* The marks that such code tends to bear: volatile memory, and a function such as warpReduce. */
static bool hints_at_warp_in_step(const Reader *reader, Token name) {
    if (token_is(name, "volatile")) return !token_is(peek_token(reader->lexer), "(");
    return strncasecmp(name.start, "warp", strlen("warp")) == 0 && !token_is(reader->previous, "define") &&
           reader->previous.kind == TOKEN_NAME && is_being_defined(reader);
}

/* Where it bears no mark, a reduction still shows: sums[i + 16], then sums[i + 8], with no barrier between.
 */
static void read_stride(Reader *reader, Token number) {
    if (!token_is(reader->previous, "+") || !token_is(peek_token(reader->lexer), "]")) return;
    long stride = strtol(number.start, NULL, 0);
    if ((stride == 16 || stride == 8 || stride == 4) && reader->stride == 2 * stride)
        sight_warp_in_step(reader, number);
    reader->stride = stride;
}

/* Programs give such names to their own helpers too, as in cublasCheck, so any declaration counts. */
static void read_library_name(Reader *reader, Token name) {
    Sightings *sightings = reader->sightings;
    const char *text = copy_bytes(sightings->arena, name.start, name.size);
    Token previous = reader->previous, next = peek_token(reader->lexer);
    bool is_type = ends_with(text, "_t"), is_call = token_is(next, "(");
    bool is_declared =
        is_type
            ? token_is(next, ";") || token_is(next, "{") || token_is(next, "=") ||
                  token_is(previous, "define") || token_is(previous, "*")
            : is_being_defined(reader) ||
                  (!is_call && previous.kind == TOKEN_NAME && !token_is(reader->before_previous, "define")) ||
                  token_is(previous, "*") || token_is(previous, "&") || token_is(previous, ">");
    if (is_declared)
        note_present(sightings, text);
    else if ((is_type || is_call) && !is_member(reader) && !is_in_namespace(reader, NULL))
        sight(sightings, removal_with_id("library-name"), text, name.start);
}

static void read_name(Reader *reader, Token name) {
    Sightings *sightings = reader->sightings;
    if (reader->lacks_warp_barriers && !reader->skipped_depth) {
        if (hints_at_warp_in_step(reader, name)) sight_warp_in_step(reader, name);
        if (token_is(name, "__syncthreads")) reader->stride = 0;
    }
    if (has_library_prefix(name) && !reader->skipped_depth && !find_entry(sightings, name, NULL))
        read_library_name(reader, name);
    for (const Entry *entry = NULL; (entry = find_entry(sightings, name, entry));) {
        Form form = entry->removal->form;
        if (reader->skipped_depth) {
            if (form == FORM_TEMPLATE && matches(reader, entry))
                reader->open[reader->skipped_depth - 1].hides_references = true;
        } else if ((form == FORM_NAME || form == FORM_DEVICE_CALL) && is_being_defined(reader)) {
            note_present(sightings, entry->name);
        } else if (matches(reader, entry)) {
            sight(sightings, entry->removal,
                  form == FORM_OWN_DOUBLE ? format(sightings->arena, "%s(double)", entry->name) : entry->name,
                  name.start);
        }
    }
}

/* Inline PTX is the one kind of string that is read. */
static void read_string(Reader *reader, Token string) {
    static const char *const instructions[] = {"shfl.up.",  "shfl.down.", "shfl.bfly.", "shfl.idx.",
                                               "vote.all.", "vote.any.",  "vote.uni.",  "vote.ballot."};
    if (reader->skipped_depth || !memchr(string.start, '.', string.size) ||
        memmem(string.start, string.size, ".sync", strlen(".sync")))
        return;
    for (size_t index = 0; index < COUNT(instructions); index++) {
        const char *found =
            memmem(string.start, string.size, instructions[index], strlen(instructions[index]));
        const char *type = found ? found + strlen(instructions[index]) : "";
        if (starts_with(type, "b32") || starts_with(type, "pred"))
            sight(reader->sightings, removal_with_id("warp-ptx"),
                  *instructions[index] == 's' ? "shfl" : "vote", found);
    }
}

static void read_include(Reader *reader) {
    const char *path = peek_token(reader->lexer).start;
    if (*path != '<' && *path != '"') return;
    path++;
    Token header = {.start = path, .size = (unsigned)strcspn(path, ">\"\n")};
    reader->sightings->has[NEEDS_THRUST] |= starts_with(path, "thrust/") || starts_with(path, "cub/");
    if (token_is(header, "cuda_fp16.h")) { /* then the tree was written for today's halves */
        note_present(reader->sightings, "__float2half_rn");
        note_present(reader->sightings, "__half2float");
    }
    const Entry *entry = find_entry(reader->sightings, header, NULL);
    if (entry && entry->removal->form == FORM_HEADER)
        sight(reader->sightings, entry->removal, entry->name, path);
    reader->lexer.at = strchrnul(path, '\n');
}

static void enter_branch(Reader *reader, Conditional *conditional, Condition condition) {
    bool is_true = condition.is_known && condition.is_true;
    conditional->is_skipped = conditional->is_settled || (condition.is_known && !condition.is_true);
    conditional->is_certain = is_true && !conditional->is_settled && !conditional->has_doubt;
    conditional->is_settled |= is_true;
    conditional->has_doubt |= !condition.is_known;
    conditional->tests_version |= condition.tests_version;
    conditional->hides_references = false;
    if (!reader->skipped_depth || reader->skipped_depth == reader->depth)
        reader->skipped_depth = conditional->is_skipped ? reader->depth : 0;
}

static void leave_conditional(Reader *reader, const Conditional *conditional) {
    if (conditional && conditional->hides_references && conditional->tests_version &&
        !conditional->is_settled)
        sight(reader->sightings, removal_with_id("version-guard"), "#if", conditional->start);
    if (reader->skipped_depth == reader->depth) reader->skipped_depth = 0;
    if (reader->depth) reader->depth--;
}

static Conditional *innermost(Reader *reader) {
    return reader->depth && reader->depth <= DEEPEST ? &reader->open[reader->depth - 1] : NULL;
}

/* Leaves the rest of the line to be read as code, as the body of a macro must be. */
static void read_directive(Reader *reader) {
    Token word = peek_token(reader->lexer);
    if (token_is(word, "define")) return;
    next_token(&reader->lexer);
    bool opens = token_is(word, "if") || token_is(word, "ifdef") || token_is(word, "ifndef");
    reader->depth += opens;
    Conditional *conditional = innermost(reader);
    if (opens && conditional) *conditional = (Conditional){.start = word.start};

    if (conditional && (token_is(word, "if") || token_is(word, "elif")))
        enter_branch(reader, conditional, read_condition(reader->lexer, reader->sightings->toolkit));
    else if (conditional && (opens || token_is(word, "else")))
        enter_branch(reader, conditional, (Condition){.is_known = !opens, .is_true = true});
    else if (token_is(word, "endif"))
        leave_conditional(reader, conditional);
    else if (token_is(word, "include") && !reader->skipped_depth)
        read_include(reader);
    else if (token_is(word, "error") && !reader->skipped_depth && conditional && conditional->is_certain &&
             conditional->tests_version)
        sight(reader->sightings, removal_with_id("version-error"), "#error", word.start);

    if (!token_is(word, "if") && !token_is(word, "elif"))
        while (peek_token(reader->lexer).kind != TOKEN_END) next_token(&reader->lexer);
}

void read_source(Sightings *sightings) {
    if (!sightings->has[NEEDS_PROPERTIES])
        sightings->has[NEEDS_PROPERTIES] = strstr(sightings->text, "cudaDeviceProp");
    Reader reader = {.sightings = sightings, .lexer = {.at = sightings->text}};
    reader.lacks_warp_barriers =
        strstr(sightings->text, "__shared__") && !strstr(sightings->text, "__syncwarp");
    while (*reader.lexer.at) {
        Token token = next_token(&reader.lexer);
        if (token.kind == TOKEN_NAME) {
            read_name(&reader, token);
        } else if (token.kind == TOKEN_NUMBER) {
            if (reader.lacks_warp_barriers && !reader.skipped_depth) read_stride(&reader, token);
        } else if (token.kind == TOKEN_STRING) {
            read_string(&reader, token);
        } else if (token.kind == TOKEN_END) {
            reader.lexer.in_directive = false;
        } else if (*token.start == '#' && !reader.lexer.in_directive) {
            reader.lexer.in_directive = true;
            read_directive(&reader);
        } else if (!reader.skipped_depth) {
            reader.braces += (*token.start == '{') - (*token.start == '}');
        }
        reader.before_previous = reader.previous;
        reader.previous = token;
    }
}
