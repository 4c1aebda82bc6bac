#include "base/error.h"
#include "document/core/task.h"
#include "document/diff/diff.h"

static bool is_compared(const crn_task *task, const crn_section *section) {
    return section->kind == CRN_SECTION_PACKAGE ? crn_task_wants_content(task, section)
                                                : !task->options.package;
}

static const char *sort_of_section(const crn_section *section) {
    return section->kind == CRN_SECTION_PACKAGE ? "a package" : "a section of an unknown kind";
}

static bool has_found_difference(const crn_task *task) {
    const uint64_t *reported = task->reported;
    return reported[CAIRN_FINDING_CHANGED] || reported[CAIRN_FINDING_ADDED] ||
           reported[CAIRN_FINDING_REMOVED];
}

static bool wants_more_differences(const crn_task *task) {
    return crn_task_ok(task) && !(task->options.first_only && has_found_difference(task));
}

static void diff_packages(crn_task *task, const cairn_image *before, const crn_section *old,
                          const cairn_image *after, const crn_section *new) {
    const crn_prefix prefix = crn_prefix_of(new->name);
    crn_document first = {0};
    crn_document second = {0};
    crn_differ differ = {0};
    if (crn_task_open(task, &first, before, old) && crn_task_open(task, &second, after, new) &&
        crn_differ_open(&differ, &first, &second,
                        task->options.by_place ? CRN_PAIR_BY_PLACE : CRN_PAIR_BY_IDENTITY)) {
        differ.package = new->name;
        differ.stop_at_first = task->options.first_only;
        differ.prefix = prefix.text;
        differ.options = &task->options;
        crn_differ_run(&differ);
    }
    task->reported[CAIRN_FINDING_CHANGED] += differ.count;
    crn_differ_close(&differ);
    crn_document_close(&first);
    crn_document_close(&second);
}

cairn_comparison cairn_image_diff(const cairn_image *before, const cairn_image *after,
                                  const cairn_document_options *options, cairn_error *error) {
    crn_task task;
    crn_task_begin(&task, &before->host, options, error);
    crn_task_check_package(&task, before, after, NULL);
    for (size_t i = 0; i < crn_section_count(before) && wants_more_differences(&task); i++) {
        const crn_section *old = crn_section_at(before, i);
        const crn_section *new = crn_image_find(after, crn_span_of(old->name));
        if (!is_compared(&task, old) || (new &&crn_span_equal(old->bytes, new->bytes)))
            continue;
        if (new && old->kind == CRN_SECTION_PACKAGE &&new->kind == CRN_SECTION_PACKAGE)
            diff_packages(&task, before, old, after, new);
        else
            crn_task_report(&task, new ? CAIRN_FINDING_CHANGED : CAIRN_FINDING_REMOVED, old->name, "%s",
                            sort_of_section(old));
    }
    for (size_t i = 0; i < crn_section_count(after) && wants_more_differences(&task); i++) {
        const crn_section *new = crn_section_at(after, i);
        if (is_compared(&task, new) && !crn_image_find(before, crn_span_of(new->name)))
            crn_task_report(&task, CAIRN_FINDING_ADDED, new->name, "%s", sort_of_section(new));
    }
    if (!crn_task_ok(&task))
        return CAIRN_INCOMPARABLE;
    return has_found_difference(&task) ? CAIRN_DIFFERENT : CAIRN_EQUAL;
}
