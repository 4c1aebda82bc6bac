#include "document/merge/pair_containers.h"

#include "base/error.h"
#include "document/merge/pairing.h"
#include "package/tree/dynamic.h"

/* A finished print is odd. One that a cycle leads back to counts as PRINT_BEGUN. */
enum {
    PRINT_UNKNOWN = 0,
    PRINT_BEGUN = 2
};

typedef struct printed_version {
    crn_examiner examiner;
    const uint32_t *in_base; /* each object's index there; NULL in the base itself */
    uint64_t *prints;        /* of each container, with all that it holds */
    crn_buffer stack;        /* of objects whose prints are wanted */
} printed_version;

static uint64_t identify_by_evidence(void *user, crn_ref ref) {
    const printed_version *version = user;
    const uint32_t index = crn_target_of(version->examiner.document, ref);
    if (index != CRN_NONE && crn_is_anonymous(version->examiner.document, index))
        return version->prints[index];
    if (index == CRN_NONE || !version->in_base)
        return index;
    return version->in_base[index] != CRN_NONE ? version->in_base[index] : ~(uint64_t)index;
}

static bool want_print(void *user, const crn_shape *shape, crn_ref ref) {
    printed_version *version = user;
    const uint32_t index = crn_anonymous_target(version->examiner.document, ref);
    (void)shape;
    if (index != CRN_NONE && version->prints[index] == PRINT_UNKNOWN)
        crn_put(&version->stack, &index, sizeof index);
    return true;
}

/* Children before their parents. */
static void print_from(printed_version *version, uint32_t first) {
    crn_document *document = version->examiner.document;
    crn_put(&version->stack, &first, sizeof first);
    while (version->stack.size && crn_model_ok(&document->model)) {
        const uint32_t index =
            CRN_ITEMS(&version->stack, uint32_t)[CRN_LENGTH(&version->stack, uint32_t) - 1];
        if (version->prints[index] == PRINT_UNKNOWN) {
            version->prints[index] = PRINT_BEGUN;
            crn_see_refs(document, index, want_print, version);
            continue;
        }
        version->stack.size -= sizeof index;
        if (version->prints[index] == PRINT_BEGUN) {
            const crn_shape shape = crn_object_shape(document, index);
            crn_model_reset(&document->model);
            version->prints[index] =
                crn_container_print(&version->examiner, &shape, crn_effective(document, index)) | 1;
        }
    }
}

static bool print_containers(printed_version *version, crn_differ *differ, int side) {
    crn_document *document = differ->sides[side].document;
    *version = (printed_version){
        .examiner = {&document->model, document, identify_by_evidence, version, .ignores_paths = true},
        .in_base = side ? differ->sides[side].partners : NULL,
        .prints = CRN_NEW(&differ->arena, uint64_t, document->package->object_count),
        .stack = {.allocator = differ->arena.allocator}};
    for (uint32_t i = 0; version->prints && i < document->package->object_count; i++)
        if (crn_is_anonymous(document, i) && version->prints[i] == PRINT_UNKNOWN)
            print_from(version, i);
    if (!version->prints || version->stack.failed)
        (void)crn_fail_memory(document->model.error);
    crn_buffer_free(&version->stack);
    return crn_model_ok(&document->model);
}

/* A container in doubt stays unpaired, so that a change to it on the other side is a conflict. */
static uint32_t *match_by_evidence(void *user, const crn_shape *element, const crn_value *before,
                                   const crn_value *after) {
    const printed_version *versions = user;
    const crn_pairing pairing = crn_pair_elements((crn_list_kind){element, CRN_NONE, false},
                                                  (crn_list_version){&versions[0].examiner, before},
                                                  (crn_list_version){&versions[1].examiner, after});
    uint32_t *matches = crn_model_array(versions[0].examiner.model, before->count, sizeof *matches);
    for (uint32_t i = 0; matches && i < before->count; i++)
        matches[i] = pairing.before[i].is_doubtful ? CRN_NONE : pairing.before[i].partner;
    return matches;
}

bool crn_pair_containers(crn_differ *differ) {
    printed_version versions[2];
    if (!print_containers(&versions[0], differ, 0) || !print_containers(&versions[1], differ, 1))
        return false;
    differ->match_elements = match_by_evidence;
    differ->matcher = versions;
    const bool done = crn_differ_run(differ);
    differ->match_elements = NULL;
    differ->matcher = NULL;
    return done;
}
