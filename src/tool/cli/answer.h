/* Prints what the jobs find: any JSON as it is, and the answers of `inspect` and `list` for people. */
#ifndef TEXPROBE_CLI_ANSWER_H
#define TEXPROBE_CLI_ANSWER_H

#include "jobs/inspect/report.h"
#include "jobs/lookup/answer.h"

/* In ASCII, so that no name in it can drive the terminal. */
void print_json(const json_t *answer);
/* Prints it, and drops the reference. */
void print_new_json(json_t *answer);

void print_answer(Arena *arena, const Answer *answer);
void print_wrapper_list(Arena *arena, WrapperSummaries wrappers);

void print_device_call(Arena *arena, const Lowering *lowering);
void print_device_overloads(Arena *arena, Lowerings lowerings);
void print_device_table(Arena *arena, Lowerings lowerings, int indent);

void print_file_report(Arena *arena, const FileReport *report, bool is_filtered);
/* On stderr. */
void print_warnings(Arena *arena, Warnings warnings);

#endif
