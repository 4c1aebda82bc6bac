#include "document/core/task.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/error.h"
#include "base/text.h"
#include "package/encoding.h"

void crn_task_begin(crn_task *task, const crn_host *host, const cairn_document_options *options,
                    cairn_error *error) {
    task->options = options ? *options : (cairn_document_options){0};
    task->host = host;
    task->error = crn_error_begin(error, &task->spare);
    memset(task->reported, 0, sizeof task->reported);
}

bool crn_task_check_package(const crn_task *task, const cairn_image *first, const cairn_image *second,
                            const cairn_image *third) {
    const char *name = task->options.package;
    return !name || (second && cairn_image_has(second, name)) || (third && cairn_image_has(third, name)) ||
           crn_image_need(first, name, task->error);
}

bool crn_task_wants(const crn_task *task, const crn_section *section) {
    return section->kind == CRN_SECTION_PACKAGE &&
           (!task->options.package || strcmp(task->options.package, section->name) == 0);
}

bool crn_task_wants_content(const crn_task *task, const crn_section *section) {
    return crn_task_wants(task, section) &&
           (task->options.package || strcmp(section->name, CAIRN_METADATA_PACKAGE) != 0);
}

void crn_task_report(crn_task *task, cairn_finding_kind kind, const char *path, const char *format, ...) {
    task->reported[kind]++;
    if (!task->options.report || !crn_task_ok(task))
        return;
    char raw[1200];
    char message[sizeof raw];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(raw, sizeof raw, format, arguments);
    va_end(arguments);
    crn_copy_printable(message, sizeof message, crn_span_of(raw));
    task->options.report(task->options.user, &(cairn_finding){kind, path, message, NULL, NULL});
}

bool crn_task_open(const crn_task *task, crn_document *document, const cairn_image *image,
                   const crn_section *section) {
    return crn_document_open(document, task->host, section->bytes, NULL, task->error) ||
           crn_task_locate(task, image, section);
}

bool crn_task_locate(const crn_task *task, const cairn_image *image, const crn_section *section) {
    if (crn_task_ok(task) || task->error->file[0])
        return crn_task_ok(task);
    crn_image_locate(image, section->name, task->error);
    crn_error_prepend_path(task->error, "%s", crn_prefix_of(section->name).text);
    return false;
}

bool crn_task_deliver(const crn_task *task, crn_buffer *text, cairn_buffer *out) {
    crn_buffer_text(text);
    if (text->failed)
        (void)crn_fail_memory(task->error);
    *out = (cairn_buffer){0};
    if (crn_task_ok(task))
        *out = (cairn_buffer){text->data, text->size, task->host->allocator};
    else
        crn_buffer_free(text);
    return crn_task_ok(task);
}

bool crn_task_put_package(const crn_task *task, cairn_image *image, const char *name, crn_blob *blob,
                          const crn_span *bytes) {
    const bool done =
        blob && crn_image_put(image, crn_span_of(name), CRN_SECTION_PACKAGE, *bytes, blob, task->error);
    crn_blob_release(blob);
    return done;
}

crn_prefix crn_prefix_of(const char *package) {
    crn_prefix prefix = {""};
    if (strcmp(package, CAIRN_MAIN_PACKAGE) != 0)
        (void)snprintf(prefix.text, sizeof prefix.text, "%.*s:", CAIRN_NAME_SIZE - 1, package);
    return prefix;
}
