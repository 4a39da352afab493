#include "cli/obstacles.h"

#include "cli/answer.h"
#include "cli/table.h"
#include "util/json.h"

#include <stdio.h>

static const struct {
    const char *word;
    Style style;
} marks[] = {[REMEDY_EDIT] = {"edit", STYLE_BAD},
             [REMEDY_LAUNCHER] = {"launcher", STYLE_GOOD},
             [REMEDY_NOTE] = {"note", STYLE_FAINT}};

size_t count_places(const TreeReport *report, Remedy remedy) {
    size_t count = 0;
    FOR_EACH(obstacle, report->obstacles)
    count += obstacle->removal->remedy == remedy ? obstacle->places.count : 0;
    return count;
}

static const char *counted(Arena *arena, size_t count, const char *noun) {
    return format(arena, "%zu %s%s", count, noun, count == 1 ? "" : "s");
}

/* A row for each file: "a.cu:3, 17". */
static void add_places(Table *table, const Obstacle *obstacle) {
    enum { MOST_FILES = 5, MOST_LINES = 10 };
    bool shows_all = obstacle->removal->remedy == REMEDY_EDIT;
    const Sighting *place = obstacle->places.items, *end = place + obstacle->places.count;
    size_t left_out = 0;
    for (size_t files = 0; place < end; files++) {
        Text row = {.arena = table->arena};
        const Sighting *first = place;
        for (; place < end && place->file == first->file; place++) {
            if (!shows_all && (files >= MOST_FILES || place - first >= MOST_LINES))
                left_out++;
            else if (place == first)
                text_add(&row, place->line ? "%s:%u" : "%s", place->file, place->line);
            else if (place->line != place[-1].line)
                text_add(&row, ", %u", place->line);
        }
        if (row.size) table_row(table, "", row.bytes, NULL);
    }
    if (left_out)
        table_row(table, "", format(table->arena, "and %zu more, which --json lists", left_out), NULL);
}

void print_obstacles(Arena *arena, const TreeReport *report, const char *toolkit_version) {
    Table table = {.arena = arena};
    FOR_EACH(obstacle, report->obstacles) {
        Remedy remedy = obstacle->removal->remedy;
        table_row(&table, NULL);
        table_cell(&table, marks[remedy].style, marks[remedy].word);
        table_cell(&table, STYLE_HEADING, join(arena, obstacle->names, ", "));
        table_row(&table, "", removal_describe(arena, obstacle->removal), NULL);
        add_places(&table, obstacle);
    }
    table_print(&table);

    size_t edits = count_places(report, REMEDY_EDIT), handled = count_places(report, REMEDY_LAUNCHER);
    printf("%s%s, for CUDA %s: ", report->obstacles.count ? "\n" : "",
           counted(arena, report->file_count, "file"), toolkit_version);
    if (!edits && !handled)
        puts("found nothing that the toolkit has removed.");
    else
        printf("%s to edit, and %zu that texprobe-legacy handles.\n", counted(arena, edits, "place"),
               handled);
}

static json_t *obstacle_to_json(Arena *arena, const Obstacle *obstacle) {
    json_t *places = json_array();
    FOR_EACH(place, obstacle->places) {
        json_array_append_new(places, json_pack("{so so ss}", "file", text_to_json(place->file), "line",
                                                place->line ? json_integer(place->line) : json_null(), "name",
                                                place->name));
    }
    const Removal *removal = obstacle->removal;
    return json_pack("{ss ss so ss so}", "id", removal->id, "remedy", marks[removal->remedy].word, "names",
                     strings_to_json(obstacle->names), "advice", removal_describe(arena, removal), "places",
                     places);
}

void print_obstacles_as_json(Arena *arena, const TreeReport *report, const char *toolkit_version) {
    json_t *obstacles = json_array();
    FOR_EACH(obstacle, report->obstacles) json_array_append_new(obstacles, obstacle_to_json(arena, obstacle));
    json_t *answer = json_pack("{ss sI so}", "toolkit", toolkit_version, "files",
                               (json_int_t)report->file_count, "obstacles", obstacles);
    print_json(answer);
    json_decref(answer);
}
