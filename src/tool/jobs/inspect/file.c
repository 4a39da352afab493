#include "jobs/inspect/file.h"

#include "jobs/inspect/assembly.h"
#include "jobs/inspect/binary.h"
#include "jobs/inspect/module.h"
#include "jobs/inspect/source.h"

static bool show_machine_code(Arena *arena, const FileRequest *request, const char *ptx, FileReport *report,
                              Error *error) {
    Toolkit toolkit;
    return toolkit_find(arena, request->settings.cuda_path, &toolkit, error) &&
           report_machine_code(arena, &toolkit, ptx,
                               request->settings.arch ? request->settings.arch : report->arch, (Strings){0},
                               report, error);
}

static bool inspect_ptx(Arena *arena, const FileRequest *request, const char *text, FileReport *report,
                        Error *error) {
    return read_ptx_file(arena, request->path, text, report, error) &&
           (!request->wants_sass || show_machine_code(arena, request, text, report, error));
}

static bool inspect_ir(Arena *arena, const FileRequest *request, const Input *input, FileReport *report,
                       Error *error) {
    ModuleRequest module = {request->path, input->kind, input->contents, {.arch = request->settings.arch}};
    const char *ptx;
    if (!inspect_module(arena, &module, report, &ptx, error)) return false;
    if (!request->wants_sass) return true;
    return ptx ? show_machine_code(arena, request, ptx, report, error)
               : fail(error,
                      "%s has no machine code to show, since LLVM cannot make PTX of it. Leave out --sass.",
                      request->path);
}

bool inspect_file(Arena *arena, const FileRequest *request, FileReport *report, Error *error) {
    double timeout; /* a wrong one is not to be taken for a fault of the file's */
    Input input;
    if (!read_timeout(&timeout, error) || !input_read(arena, request->path, &input, error)) return false;
    if (input.kind == INPUT_SOURCE) return inspect_source(arena, request, input.contents, report, error);

    bool is_ir = input.kind == INPUT_IR || input.kind == INPUT_BITCODE;
    if (request->level || request->flags.count)
        return fail(error, "%s is %s, which is read as it is. Leave out -O and the compiler's flags%s.",
                    request->path, is_ir ? "IR" : "compiled code", is_ir ? ", or run opt on it first" : "");
    if (is_ir) return inspect_ir(arena, request, &input, report, error);
    *report = (FileReport){request->path, PTX_TRIPLE, .code = CODE_PTX};
    if (input.kind == INPUT_PTX) return inspect_ptx(arena, request, input.contents.bytes, report, error);
    bool ok = inspect_binary(arena, request, &input, report, error);
    input_close(&input);
    return ok;
}
