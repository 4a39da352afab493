#include "catalog/json.h"
#include "support/random.h"
#include "support/suite.h"
#include "util/file.h"
#include "util/limits.h"

#include <regex.h>

#define FIXTURE SOURCE_DIR "/tests/fixtures/catalog_format_1.json"

static Arena arena;
static Error error;
static Catalog catalog;

static const char *read_text(const char *path) {
    Text text;
    ck_assert(file_read(&arena, path, LIMIT_CATALOG_BYTES, &text, &error));
    return text.bytes;
}

static bool parse(const char *text) {
    return catalog_parse(&arena, "the.json", text, strlen(text), &catalog, &error);
}

/* The writer derives these keys, and format 1 has none of them. */
static const char *without_roles(const char *text) {
    regex_t keys;
    regmatch_t found;
    Text rest = {.arena = &arena};
    ck_assert(!regcomp(&keys, ",\"operands\":\\[[^]]*]|,\"(role|unit)\":\"[a-z_]*\"", REG_EXTENDED));
    for (; !regexec(&keys, text, 1, &found, 0); text += found.rm_eo)
        text_add_bytes(&rest, text, (size_t)found.rm_so);
    regfree(&keys);
    return format(&arena, "%s%s", text_string(&rest), text);
}

static void assert_reads_as(const char *text, const char *written) {
    ck_assert_msg(parse(text), "%s", error.message);
    const char *again = catalog_write(&arena, &catalog).bytes;
    ck_assert(equal(strstr(written, "\"role\"") ? again : without_roles(again), written));
}

/* Format 2 only adds keys. */
static const char *migrated_fixture(void) {
    return replace_all(&arena, read_text(FIXTURE), "\"format\": 1", "\"format\": 2");
}

START_TEST(format_1_opens_whole) {
    assert_reads_as(read_text(FIXTURE), migrated_fixture());
    const Wrapper *gather = catalog_wrapper(&catalog, "tp_tex2Dgather_sparse_char2");
    ck_assert(gather->is_sparse && gather->min_arch == 60 && gather->selector == 4);
    ck_assert_str_eq(gather->steps.items[0].instructions.items[2]->opcode, "tld4.b.2d.v4.s32.f32");
    ck_assert_uint_eq(gather->parameters.items[3].stores.items[0].index, 4);
}

START_TEST(the_shipped_catalog_survives_a_round_trip) {
    const char *text = read_text(SOURCE_DIR "/generated/catalog.json");
    assert_reads_as(text, text);
}

START_TEST(spelling_and_unknown_keys_make_no_difference) {
    const char *text =
        replace_all(&arena, read_text(FIXTURE), "{\"name\"", "{\n\t\"later\": [{}], \"name\" ");
    assert_reads_as(format(&arena, "\xef\xbb\xbf%s", replace_all(&arena, text, "\n", "\r\n")),
                    migrated_fixture());
}

static const char *const damage[][3] = {
    {"\"format\": 1", "\"format\": 7", "the.json has format 7, and this texprobe reads up to format 2"},
    {"\"format\": 1", "\"format\": \"1\"", "\"format\" must be a version number"},
    {"\"enums\": [", "\"enums\": [,", "line 8 is not JSON"},
    {"\"min_arch\":60", "\"min_arch\":-1", "in tp_tex2Dgather_sparse_char2, \"min_arch\""},
    {"\"name\":\"tp_pointers\"", "\"name\":\"tp_*/\"", "\"name\" must be an identifier"},
    {"\"name\":\"tp_pointers\"", "\"name\":\"tp_constants\"", "\"name\" must be unique"},
    {"\"family\":\"layered\"", "\"family\":\"../up\"", "\"family\" must be an identifier"},
    {"\"result\":\"float4\"", "\"result\":\"float5\"", "\"result\" must be a type"},
    {"\"result\":\"float4\"", "\"result\":\"float2\"", "\"results\" must be one value of the right type"},
    {"\"$3\"", "\"$4\"", "\"results\" must be parameters, outputs or constants"},
    {"\"layer\",\"x\"", "\"x\",\"layer\"", "\"inputs\" must be one value of the right type"},
    {"[\"tex.a2d.v4.f32.f32\"]", "[\"tex.b2d\"]", "\"instructions\" must be ids"},
    {"[0,1,2,3]", "[0,1]", "\"instructions\" must be one for each case"},
    {"\"inputs\":\"0\"", "\"inputs\":\"7\"", "\"inputs\" must be constraint letters"},
    {"\"inputs\":\"0\"", "\"inputs\":\"+\"", "\"inputs\" must be constraint letters"},
    {"\"inputs\":\"0\"", "\"inputs\":\"+\",\"ties\":[1]", "\"ties\" must be different positions"},
    {"\"inputs\":\"0\"", "\"inputs\":\"0\",\"ptx_version\":\"8\"", "\"ptx_version\" must be a version"},
    {"\"results\":[]", "\"results\":[],\"store_order\":[0]", "\"store_order\" must be the parameters that"},
    {"\"results\":[]", "\"results\":[],\"only_on\":[\"90\"]", "\"only_on\" must be names such as"},
    {"\"results\":[]", "\"results\":[],\"older\":{}", "\"name\" must be a string"},
};

START_TEST(damage_is_named) {
    ck_assert(!parse(replace_all(&arena, read_text(FIXTURE), damage[_i][0], damage[_i][1])));
    assert_contains(error.message, damage[_i][2]);
}

START_TEST(deep_nesting_is_refused) {
    const char *nested = "1";
    for (int depth = 1; depth <= 3000; depth++) {
        nested = format(&arena, "[%s]", nested);
        if (depth != LIMIT_JSON_DEPTH - 1 && depth != LIMIT_JSON_DEPTH && depth != 3000) continue;
        bool read = parse(format(&arena, "{\"extra\": %s,%s", nested, read_text(FIXTURE) + 1));
        ck_assert(read == (depth < LIMIT_JSON_DEPTH));
        if (!read) assert_contains(error.message, "nests more than 64 deep");
    }
}

/* One byte is changed at random. The result is refused, or else it is a catalog that survives a round trip.
 */
START_TEST(a_mutant_is_refused_or_whole) {
    static const char bytes[] = "0123456789xyzwfhlr$*\"[]{},";
    const char *original = read_text(FIXTURE);
    uint64_t seed = 2;
    int accepted = 0;
    for (int round = 0; round < 600; round++) {
        char *mutant = format(&arena, "%s", original);
        size_t at = random_below(&seed, strlen(mutant));
        mutant[at] = bytes[random_below(&seed, sizeof bytes - 1)];
        if (!parse(mutant)) continue;
        const char *written = catalog_write(&arena, &catalog).bytes;
        assert_reads_as(written, written);
        accepted++;
    }
    ck_assert(accepted > 50 && accepted < 550);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, format_1_opens_whole);
    tcase_add_test(tests, the_shipped_catalog_survives_a_round_trip);
    tcase_add_test(tests, spelling_and_unknown_keys_make_no_difference);
    tcase_add_loop_test(tests, damage_is_named, 0, COUNT(damage));
    tcase_add_test(tests, deep_nesting_is_refused);
    tcase_add_test(tests, a_mutant_is_refused_or_whole);
}
