#include "document/merge/merger.h"

#include "base/error.h"
#include "document/merge/pair_containers.h"
#include "document/merge/unify.h"
#include "package/tree/dynamic.h"
#include "reflect/schema/path_syntax.h"

static const crn_package *package_of(const crn_merger *merger, int side) {
    return merger->sides[side].original.package;
}

uint32_t crn_find_subject(const crn_merger *merger, uint32_t serial) {
    uint32_t low = 0;
    for (uint32_t count = merger->subject_count; count > 1; count -= count / 2)
        low += merger->subjects[low + count / 2].serial <= serial ? count / 2 : 0;
    return merger->subject_count && merger->subjects[low].serial == serial ? low : CRN_NONE;
}

static void start_key(crn_buffer *key, uint32_t serial) {
    crn_buffer_clear(key);
    crn_put_little(key, serial, sizeof serial);
}

void crn_note_move(crn_merger *merger, int side, uint32_t from, uint32_t to) {
    crn_merge_side *at = &merger->sides[side];
    crn_buffer *key = &merger->scratch;
    if (!merger->notes_moves || from == to)
        return;
    start_key(key, merger->subject->serial);
    crn_put(key, at->path.data, at->path.size);
    crn_put_step(key, &(crn_step){.kind = CRN_STEP_INDEX, .x = from});
    const crn_span kept = {(const uint8_t *)crn_arena_text(&merger->arena, crn_buffer_span(key)), key->size};
    if (key->failed || at->path.failed || !kept.data || !crn_dictionary_put(&at->moves, kept, to))
        (void)crn_fail_memory(merger->task->error);
}

/* A path into a removed element gets an index that no list has, so it fails the check if it is kept. */
static crn_span moved_path(crn_merge_side *side, uint32_t serial, crn_span path) {
    crn_merger *merger = side->merger;
    crn_buffer quoted = {.allocator = merger->scratch.allocator};
    crn_step step;
    start_key(&merger->scratch, serial);
    crn_buffer_clear(&side->text);
    while (path.size && crn_path_take_step(&path, &step, &quoted, merger->task->error)) {
        crn_put_step(&merger->scratch, &step);
        const size_t moved = crn_dictionary_get(&side->moves, crn_buffer_span(&merger->scratch));
        step.x = moved == CRN_ABSENT ? step.x : moved;
        crn_put_step(&side->text, &step);
    }
    crn_buffer_free(&quoted);
    if (merger->scratch.failed || side->text.failed)
        (void)crn_fail_memory(merger->task->error);
    return crn_model_text(&side->mapped.model, crn_buffer_span(&side->text));
}

static crn_ref map_to_result(void *user, crn_ref ref) {
    crn_merge_side *side = user;
    const uint32_t index = crn_target_of(&side->original, ref);
    ref.target = index == CRN_NONE ? 0 : side->serials[index];
    if (ref.text.data && side->moves.count && !side->merger->notes_moves)
        ref.text = moved_path(side, ref.target, ref.text);
    return ref;
}

static crn_ref map_from_result(void *user, crn_ref ref) {
    const crn_merge_side *side = user;
    const crn_merger *merger = side->merger;
    const uint32_t subject = crn_find_subject(merger, ref.target);
    const uint32_t index =
        subject == CRN_NONE ? CRN_NONE : merger->subjects[subject].at[side - merger->sides];
    if (index == CRN_NONE)
        return (crn_ref){CRN_REF_SENTINEL, 0, crn_span_of("missing")};
    ref.target = side->original.package->objects[index].serial;
    return ref;
}

static bool share_schema(crn_merger *merger) {
    crn_merge_side *sides = merger->sides;
    const crn_span ours = package_of(merger, CRN_OURS)->schema_bytes;
    if (crn_span_equal(ours, package_of(merger, CRN_BASE)->schema_bytes) &&
        crn_span_equal(ours, package_of(merger, CRN_THEIRS)->schema_bytes))
        return true;
    bool done = crn_unify_schemas(&sides[CRN_BASE].original, &sides[CRN_OURS].original,
                                  &sides[CRN_THEIRS].original, &merger->scratch);
    const crn_span schema = crn_buffer_span(&merger->scratch);
    for (crn_merge_side *side = sides; done && side != sides + CRN_SIDE_COUNT; side++) {
        crn_span bytes;
        if (crn_span_equal(side->original.package->schema_bytes, schema))
            continue;
        side->converted = crn_convert_package(&side->original, schema, &bytes);
        crn_document_close(&side->original);
        done = side->converted &&
               crn_document_open(&side->original, merger->task->host, bytes, NULL, merger->task->error);
    }
    return done;
}

static uint32_t in_base(const crn_merger *merger, int side, uint32_t index) {
    return merger->from_base[side - CRN_OURS].sides[1].partners[index];
}

static uint32_t from_base(const crn_merger *merger, int side, uint32_t index) {
    return index == CRN_NONE ? CRN_NONE : merger->from_base[side - CRN_OURS].sides[0].partners[index];
}

/* Objects that both sides added are the same only if theirs was given the name that ours is called by. */
static uint32_t ours_of_theirs(const crn_merger *merger, uint32_t theirs) {
    const uint32_t base = in_base(merger, CRN_THEIRS, theirs);
    const crn_span name = crn_object_extras(&merger->sides[CRN_THEIRS].original, theirs).name;
    if (base != CRN_NONE || !name.data)
        return from_base(merger, CRN_OURS, base);
    const crn_package *package = package_of(merger, CRN_OURS);
    const uint32_t ours = crn_package_find(package, name);
    if (ours == CRN_NONE || in_base(merger, CRN_OURS, ours) != CRN_NONE)
        return CRN_NONE;
    const crn_object object = package->objects[ours];
    const crn_span given = crn_object_extras(&merger->sides[CRN_OURS].original, ours).name;
    const bool is_called_so =
        given.data ? crn_span_equal(given, name)
                   : crn_is_made_name(name, package->schema->types[object.type].name, object.serial);
    return is_called_so && object.type == package_of(merger, CRN_THEIRS)->objects[theirs].type ? ours
                                                                                               : CRN_NONE;
}

static void add_subject(crn_merger *merger, uint32_t serial, int side, uint32_t index) {
    crn_subject *subject = &merger->subjects[merger->subject_count++];
    *subject = (crn_subject){serial, {in_base(merger, side, index), CRN_NONE, CRN_NONE}};
    subject->at[side] = index;
    merger->sides[side].serials[index] = serial;
    if (subject->at[CRN_BASE] != CRN_NONE)
        merger->sides[CRN_BASE].serials[subject->at[CRN_BASE]] = serial;
}

static uint32_t highest_serial_of_sides(const crn_merger *merger) {
    uint32_t highest = 0;
    for (int side = CRN_BASE; side <= CRN_THEIRS; side++)
        if (package_of(merger, side)->highest_serial > highest)
            highest = package_of(merger, side)->highest_serial;
    return highest;
}

/* Whether we gave out this serial since the base, so that a link of ours may still name what had it. */
static bool is_spent_by_us(const crn_merger *merger, uint32_t serial) {
    return serial > package_of(merger, CRN_BASE)->highest_serial &&
           serial <= package_of(merger, CRN_OURS)->highest_serial;
}

/* Our objects keep their serials, and theirs do unless we use them. */
static bool list_subjects(crn_merger *merger) {
    const crn_package *ours = package_of(merger, CRN_OURS);
    const crn_package *theirs = package_of(merger, CRN_THEIRS);
    uint32_t last = 0;
    for (uint32_t a = 0, b = 0; a < ours->object_count || b < theirs->object_count;) {
        const uint32_t our_serial = a < ours->object_count ? ours->objects[a].serial : UINT32_MAX;
        const uint32_t their_serial = b < theirs->object_count ? theirs->objects[b].serial : UINT32_MAX;
        last = our_serial < their_serial ? our_serial : their_serial;
        if (our_serial == last)
            add_subject(merger, last, CRN_OURS, a++);
        else if (ours_of_theirs(merger, b) == CRN_NONE && !is_spent_by_us(merger, last))
            add_subject(merger, last, CRN_THEIRS, b);
        b += their_serial == last;
    }
    last = highest_serial_of_sides(merger);
    for (uint32_t i = 0; i < theirs->object_count; i++) {
        uint32_t *serial = &merger->sides[CRN_THEIRS].serials[i];
        const uint32_t same = ours_of_theirs(merger, i);
        if (same != CRN_NONE)
            merger->subjects[crn_find_subject(merger, *serial = ours->objects[same].serial)].at[CRN_THEIRS] =
                i;
        else if (!*serial && last == CRN_LARGEST_SERIAL)
            return crn_fail(merger->task->error, CAIRN_ERROR_LIMIT,
                            "there are no serials left for new objects");
        else if (!*serial)
            add_subject(merger, ++last, CRN_THEIRS, i);
    }
    merger->highest_serial = last;
    return true;
}

static bool open_across(crn_merger *merger) {
    crn_differ *differ = &merger->across;
    if (!crn_differ_open(differ, &merger->sides[CRN_OURS].original, &merger->sides[CRN_THEIRS].original,
                         CRN_PAIR_BY_IDENTITY))
        return false;
    differ->stop_at_first = true;
    for (const crn_subject *at = merger->subjects; at != merger->subjects + merger->subject_count; at++) {
        if (at->at[CRN_OURS] != CRN_NONE)
            differ->sides[0].partners[at->at[CRN_OURS]] = at->at[CRN_THEIRS];
        if (at->at[CRN_THEIRS] != CRN_NONE)
            differ->sides[1].partners[at->at[CRN_THEIRS]] = at->at[CRN_OURS];
    }
    return true;
}

static bool open_mapped(crn_merger *merger, crn_merge_side *side) {
    side->serials = CRN_NEW(&merger->arena, uint32_t, side->original.package->object_count);
    if (!crn_document_view(&side->mapped, side->original.package, merger->task->error))
        return false;
    side->mapped.references.map = map_to_result;
    side->mapped.references.unmap = map_from_result;
    side->mapped.references.user = side;
    return side->serials || crn_fail_memory(merger->task->error);
}

bool crn_merger_open(crn_merger *merger, crn_task *task, const crn_span packages[CRN_SIDE_COUNT],
                     const char *prefix) {
    const cairn_allocator *allocator = &task->host->allocator;
    const crn_buffer empty = {.allocator = allocator};
    crn_merge_side *sides = merger->sides;
    *merger = (crn_merger){.task = task,
                           .model = &sides[CRN_OURS].mapped.model,
                           .name = empty,
                           .scratch = empty,
                           .arena = {.allocator = allocator}};
    for (int i = 0; i < CRN_SIDE_COUNT; i++) {
        sides[i] = (crn_merge_side){
            .merger = merger, .path = empty, .moves = {.allocator = allocator}, .text = empty};
        if (!crn_document_open(&sides[i].original, task->host, packages[i], NULL, task->error) ||
            !crn_package_check(sides[i].original.package, task->error))
            return false;
    }
    bool done = share_schema(merger);
    for (int i = 0; done && i < CRN_SIDE_COUNT; i++)
        done = open_mapped(merger, &sides[i]);
    for (int i = 0; done && i < 2; i++) {
        crn_differ *differ = &merger->from_base[i];
        done = crn_differ_open(differ, &sides[CRN_BASE].original, &sides[CRN_OURS + i].original,
                               CRN_PAIR_BY_IDENTITY);
        differ->prefix = prefix;
        done = done && (!differ->has_anonymous || crn_pair_containers(differ));
    }
    if (!done)
        return false;
    const size_t most =
        (size_t)package_of(merger, CRN_OURS)->object_count + package_of(merger, CRN_THEIRS)->object_count;
    if (!(merger->subjects = CRN_NEW(&merger->arena, crn_subject, most)))
        return crn_fail_memory(task->error);
    const crn_document *ours = &sides[CRN_OURS].original;
    return list_subjects(merger) &&
           ((ours->list_type & ours->table_type & ours->value_type) == CRN_NONE || open_across(merger));
}

void crn_merger_close(crn_merger *merger) {
    crn_differ_close(&merger->from_base[0]);
    crn_differ_close(&merger->from_base[1]);
    crn_differ_close(&merger->across);
    for (crn_merge_side *side = merger->sides; side != merger->sides + CRN_SIDE_COUNT; side++) {
        crn_document_close(&side->mapped);
        crn_document_close(&side->original);
        crn_blob_release(side->converted);
        crn_buffer_free(&side->path);
        crn_buffer_free(&side->text);
        crn_dictionary_free(&side->moves);
    }
    crn_buffer_free(&merger->name);
    crn_buffer_free(&merger->scratch);
    crn_arena_free(&merger->arena);
}
