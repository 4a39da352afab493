#include "jobs/inspect/report.h"

#include "util/json.h"

const char *const use_kind_names[USE_KIND_COUNT] = {"intrinsic", "asm",       "external", "call", "indirect",
                                                    "llvm",      "libdevice", "ptx",      "sass"};
static const char *const warning_kind_names[WARNING_KIND_COUNT] = {"lost_fetch", "unchecked", "used_nvcc",
                                                                   "other_code", "not_shown"};
static const char *const code_kind_names[] = {"llvm", "ptx", "sass"};

static json_t *line_to_json(Place place) {
    return place.line ? json_integer(place.line) : json_null();
}

static json_t *tally_to_json(const Tally *tally) {
    json_t *lines = json_array();
    FOR_EACH(line, tally->lines) json_array_append_new(lines, json_integer(*line));
    json_t *entry = json_pack("{ss so sI so}", "kind", use_kind_names[tally->kind], "name",
                              text_to_json(tally->name), "count", (json_int_t)tally->count, "lines", lines);
    if (tally->kind == USE_ASM) {
        json_object_set_new(entry, "asm", text_to_json(tally->template));
        json_object_set_new(entry, "constraints", text_to_json(tally->constraints));
    }
    return entry;
}

static json_t *tallies_to_json(Tallies tallies) {
    json_t *array = json_array();
    FOR_EACH(tally, tallies) json_array_append_new(array, tally_to_json(tally));
    return array;
}

static json_t *function_to_json(const FunctionReport *function) {
    return json_pack("{so so ss so so sb so so so so}", "name", text_to_json(function->name), "symbol",
                     text_to_json(function->symbol), "kind", function->is_kernel ? "kernel" : "device",
                     "file", text_to_json(function->place.file), "line", line_to_json(function->place),
                     "inlined", function->is_inlined, "arch", text_to_json(function->arch), "uses",
                     tallies_to_json(function->uses), "other_uses", tallies_to_json(function->other_uses),
                     "ptx", tallies_to_json(function->ptx));
}

static json_t *warning_to_json(const Warning *warning) {
    return json_pack("{ss so so so so}", "kind", warning_kind_names[warning->kind], "function",
                     text_to_json(warning->function), "file", text_to_json(warning->place.file), "line",
                     line_to_json(warning->place), "message", text_to_json(warning->message));
}

json_t *file_report_to_json(const FileReport *report) {
    json_t *functions = json_array(), *warnings = json_array();
    FOR_EACH(function, report->functions) json_array_append_new(functions, function_to_json(function));
    FOR_EACH(warning, report->warnings) json_array_append_new(warnings, warning_to_json(warning));
    return json_pack("{ss so so so ss? ss? ss so so}", "kind", "file", "file", text_to_json(report->path),
                     "target", text_to_json(report->target), "arch", text_to_json(report->arch), "level",
                     report->level, "compiler", report->compiler, "code", code_kind_names[report->code],
                     "functions", functions, "warnings", warnings);
}
