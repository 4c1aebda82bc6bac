#include "storage/condition.h"

#include <cairn/verify.h>

#include "base/error.h"
#include "base/hash.h"
#include "storage/reading.h"

static crn_condition recall_verdict(const crn_verdicts *verdicts, uint64_t key) {
    for (size_t i = 0; i < verdicts->count && i < CRN_COUNT(verdicts->known); i++)
        if (verdicts->known[i].key == key)
            return verdicts->known[i].condition;
    return CRN_CONDITION_UNKNOWN;
}

static void record_verdict(crn_verdicts *verdicts, uint64_t key, crn_condition condition) {
    const size_t index = verdicts->count++ % CRN_COUNT(verdicts->known);
    verdicts->known[index].key = key;
    verdicts->known[index].condition = condition;
}

static crn_condition condition_of_failure(const cairn_error *problem, cairn_error *error) {
    if (!crn_means_try_later(problem->code, problem->reason))
        return crn_means_foreign(problem->code) ? CRN_CONDITION_FOREIGN : CRN_CONDITION_DAMAGED;
    (void)crn_fail_memory(error);
    return CRN_CONDITION_UNKNOWN;
}

static crn_condition judge_opened(const crn_file_examiner *examiner, const crn_opened *opened,
                                  cairn_error *error) {
    cairn_error problem;
    if (!cairn_image_has(opened->image, CAIRN_METADATA_PACKAGE))
        return CRN_CONDITION_FOREIGN;
    if (!cairn_image_verify_age(opened->image, examiner->current, &problem) ||
        !crn_check_shape(opened, &problem))
        return condition_of_failure(&problem, error);
    return opened->info->is_edited ? CRN_CONDITION_EDITED : CRN_CONDITION_GOOD;
}

crn_condition crn_examine_bytes(const crn_file_examiner *examiner, const char *path, crn_span bytes,
                                cairn_error *error) {
    const uint64_t key = crn_hash(bytes);
    crn_condition found = recall_verdict(examiner->verdicts, key);
    if (found != CRN_CONDITION_UNKNOWN)
        return found;
    const crn_read_request request = {
        .place = {.path = path}, .bytes = bytes, .depth = CRN_READ_TO_JUDGE, .takes_any_file = true};
    crn_opened opened;
    cairn_error problem;
    if (crn_read_slot_file(examiner->folder, &request, &opened, &problem))
        found = judge_opened(examiner, &opened, error);
    else
        found = condition_of_failure(&problem, error);
    crn_opened_close(&opened);
    if (found != CRN_CONDITION_UNKNOWN)
        record_verdict(examiner->verdicts, key, found);
    return found;
}

crn_condition crn_examine_file(const crn_file_examiner *examiner, const char *path, cairn_error *error) {
    crn_span bytes;
    cairn_error problem;
    crn_blob *blob = crn_read_bytes(&examiner->folder->settings->host, path, &bytes, &problem);
    if (!blob && error->code == CAIRN_OK)
        *error = problem;
    const crn_condition found =
        blob ? crn_examine_bytes(examiner, path, bytes, error) : CRN_CONDITION_UNKNOWN;
    crn_blob_release(blob);
    return found;
}

crn_condition crn_examine_slot(const crn_file_examiner *examiner, const cairn_slot *slot,
                               cairn_error *error) {
    const uint64_t key = crn_hash_seeded(crn_span_of(slot->ancestry), crn_hash(crn_span_of(slot->path)));
    if (recall_verdict(examiner->verdicts, key) == CRN_CONDITION_FOREIGN)
        return CRN_CONDITION_FOREIGN;
    const crn_condition found = crn_examine_file(examiner, slot->path, error);
    if (found == CRN_CONDITION_FOREIGN)
        record_verdict(examiner->verdicts, key, found);
    return found;
}
