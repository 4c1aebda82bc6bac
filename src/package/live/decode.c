/* Structs, and the choice of decoder for a value. */
#include "package/live/decode.h"
#include "package/live/decode_elements.h"
#include "package/live/decode_leaves.h"
#include "package/live/decode_named.h"
#include "package/live/decode_owners.h"

#include "base/error.h"
#include "base/text.h"
#include "package/live/stale.h"
#include "reflect/types/arms.h"

CRN_COLD bool crn_malformed(crn_decoder *decoder, const crn_frame *frame) {
    crn_error_set(decoder->error, CAIRN_ERROR_DAMAGED, "its record is malformed");
    return crn_fail_in_frame(decoder->context, frame, decoder->error);
}

CRN_COLD bool crn_bad_value(crn_decoder *decoder, const uint8_t *to, const crn_frame *frame) {
    cairn_error *error = decoder->error;
    if (decoder->reader.failed)
        return crn_error_clear(error), crn_malformed(decoder, frame);
    if (error->code == CAIRN_ERROR_MEMORY || error->code == CAIRN_ERROR_LIMIT)
        return false;
    if (decoder->reads_defaults &&
        (uintptr_t)to - (uintptr_t)decoder->prototype.data < decoder->prototype.size) {
        const crn_poison poison = {to, error->code,
                                   crn_arena_text(&decoder->passing.arena, crn_span_of(error->reason))};
        crn_put(&decoder->poisons, &poison, sizeof poison);
        crn_error_clear(error);
        return (poison.reason && !decoder->poisons.failed) || crn_fail_memory(error);
    }
    crn_fail_in_frame(decoder->context, frame, error);
    return decoder->collect && !decoder->reads_defaults && decoder->collect(decoder);
}

CRN_COLD bool crn_mismatched(crn_decoder *decoder, const crn_value_plan *plan, const crn_frame *frame) {
    crn_buffer shape = {.allocator = &decoder->context->host.allocator};
    crn_put_shape(&shape, decoder->package->schema, plan->shape);
    crn_error_set(decoder->error, CAIRN_ERROR_TYPE, "the file has %s, which cannot be converted to this %s",
                  crn_buffer_text(&shape), crn_kind_name(plan->node->kind));
    crn_buffer_free(&shape);
    return crn_fail_in_frame(decoder->context, frame, decoder->error);
}

bool crn_decoder_skip(crn_decoder *decoder, const crn_shape *shape, const crn_frame *frame) {
    /* What is passed over may be kept and saved again, perhaps in an encoding that cannot spell its faults.
     */
    crn_skipper skipper = {.schema = decoder->package->schema,
                           .depth_left = decoder->context->host.limits.depth,
                           .strict = &decoder->context->host.allocator};
    crn_name_table names = crn_names_at_reader(decoder);
    crn_skip_with_names(&skipper, &names);
    if (crn_skip_value(&skipper, &decoder->reader, shape))
        return true;
    if (skipper.too_deep)
        return crn_fail_too_deep(decoder->context, decoder->error);
    return !crn_skipper_explain(&skipper, decoder->error) && crn_malformed(decoder, frame);
}

bool crn_decode_value(crn_decoder *decoder, const crn_value_plan *plan, uint8_t *to, const uint8_t *base,
                      crn_frame *frame) {
    if (plan->node->holds_bits)
        return CRN_FEATURE(decoder->context, crn_decode_named_bits)(decoder, plan, to, base, frame);
    if (plan->fields)
        return crn_decode_struct(decoder, plan->fields, to, base, frame, true, NULL);
    if (plan->element)
        return CRN_FEATURE(decoder->context, crn_decode_sequence)(decoder, plan, to, base, frame);
    if (crn_is_reference(plan->shape->kind) && crn_is_reference(plan->node->kind))
        return crn_decode_reference(decoder, plan->node, to, frame);
    return crn_decode_scalar(decoder, plan, to, frame);
}

/* In a type's defaults, what is omitted is zero, which may have to be converted like any other value. */
static bool decode_zero(crn_decoder *decoder, const crn_value_plan *plan, uint8_t *to, const uint8_t *base,
                        crn_frame *frame) {
    static const uint8_t varint_zero[] = {1};
    static const uint8_t float_zero[8] = {0};
    const crn_kind kind = plan->shape->kind;
    if (plan->fields)
        return crn_decode_struct(decoder, plan->fields, to, base, frame, false, NULL);
    const bool convertible = plan->element || (kind < CRN_STRUCT && plan->node->kind < CRN_STRUCT);
    if (!convertible || plan->node->form == CAIRN_I_FORM_TRAILING || plan->node->exists)
        return crn_duplicate_value(decoder->allocations, plan->node, to, base, frame);
    const crn_reader outer = decoder->reader;
    decoder->reader =
        crn_reader_of(crn_is_float(kind) ? (crn_span){float_zero, 8} : (crn_span){varint_zero, 1});
    const bool decoded = crn_decode_value(decoder, plan, to, base, frame);
    decoder->reader = outer;
    return decoded;
}

bool crn_decode_absent(crn_decoder *decoder, const crn_value_plan *plan, const crn_node *node, uint8_t *to,
                       const uint8_t *base, crn_frame *frame) {
    if (decoder->reads_defaults && plan)
        return decode_zero(decoder, plan, to, base, frame);
    for (size_t i = 0; !decoder->reads_defaults && i < CRN_LENGTH(&decoder->poisons, crn_poison); i++) {
        const crn_poison *poison = &CRN_ITEMS(&decoder->poisons, crn_poison)[i];
        if ((uintptr_t)poison->address - (uintptr_t)base < node->size) {
            crn_error_set(decoder->error, poison->code, "%s", poison->reason);
            return crn_fail_in_frame(decoder->context, frame, decoder->error);
        }
    }
    if (node->traits & CRN_HOLDS_EXISTING &&
        !CRN_FEATURE(decoder->context, crn_reset_existing)(decoder, node, to, frame))
        return false;
    return crn_duplicate_value(decoder->allocations, node, to, base, frame);
}

/* Passes over a field that the game does not have, or refuses it. */
static bool decode_unknown(crn_decoder *decoder, const crn_struct_plan *plan, const crn_field_plan *field,
                           bool in_file, crn_frame *frame) {
    frame->member = NULL;
    if (in_file && !crn_decoder_skip(decoder, field->field->shape, frame))
        return false;
    if (!decoder->rejects_unknown || field->retired || decoder->reads_defaults)
        return true;
    crn_nearest nearest = {.wanted = crn_span_of(field->field->name)};
    for (uint32_t i = 0; i < plan->live->member_count; i++)
        crn_nearest_offer(&nearest, crn_span_of(plan->live->members[i].options.name));
    crn_error_set(decoder->error, CAIRN_ERROR_UNKNOWN, "%s has no property \"%s\"", plan->live->options.name,
                  field->field->name);
    crn_nearest_suggest(&nearest, decoder->error);
    crn_error_prepend_path(decoder->error, ".%s", field->field->name);
    return crn_bad_value(decoder, NULL, frame);
}

/* Reads the plain members early, for a capacity that a list needs or for the game to pick a baseline by. */
static bool read_ahead(crn_decoder *decoder, const crn_struct_plan *plan, const uint8_t *mask, uint8_t *to,
                       crn_frame *frame) {
    const crn_reader start = decoder->reader;
    const uint8_t *base = frame->base.owner;
    const uint32_t last = plan->file->field_count;
    for (uint32_t i = 0; i < last; i++) {
        const crn_field_plan *field = &plan->fields[i];
        const crn_member *member = frame->member = field->member;
        const bool is_number =
            member && !member->is_arm && !(member->node->traits & (CRN_FOLLOWS | CRN_POINTS | CRN_OWNS));
        if (crn_mask_has(mask, i) &&
            !(is_number
                  ? crn_decode_value(decoder, &field->value, to + field->offset, base + field->offset, frame)
                  : crn_decoder_skip(decoder, field->field->shape, frame)))
            return false;
    }
    decoder->reader = start;
    return true;
}

/* Whether the file's default is set aside for the game's. */
static bool follows(const crn_decoder *decoder, const crn_field_plan *field) {
    return decoder->reads_defaults &&
           (field->member->options.follow_default || field->field->flags & CRN_FIELD_FOLLOWS);
}

static bool postpone_arm(crn_decoder *decoder, const crn_member *member, const uint8_t *source, uint64_t site,
                         crn_frame *frame) {
    const crn_pending_arm arm = {member, crn_keep_scope(decoder->allocations, frame),
                                 source, frame->base.owner,
                                 site,   decoder->object};
    crn_put(&decoder->arms, &arm, sizeof arm);
    return (arm.scope && !decoder->arms.failed) || crn_fail_memory(decoder->error);
}

static bool wrong_arm(crn_decoder *decoder, uint64_t site) {
    if (site)
        return crn_decide_arm(decoder, site, CRN_ARM_IS_SET_ASIDE);
    return crn_fail(decoder->error, CAIRN_ERROR_TYPE,
                    "the file gives it a value, but its tag says that it is not in use");
}

/* Runs after the tags are read. `site` is as in crn_pending_arm. */
static bool finish_arm(crn_decoder *decoder, const crn_member *member, const crn_value_plan *plan,
                       bool present, uint64_t site, crn_frame *frame) {
    uint8_t *to = crn_writable(frame->scope.owner) + member->offset;
    if (member->options.when && decoder->reads_defaults)
        return true;
    if (!member->options.when && !crn_arm_is_active(member, &frame->scope))
        return !present || wrong_arm(decoder, site) ||
               crn_fail_in_frame(decoder->context, frame, decoder->error);
    if (present)
        return !member->options.when || postpone_arm(decoder, member, NULL, site, frame);
    const uint8_t *source = crn_arm_is_active(member, &frame->base)
                                ? (const uint8_t *)frame->base.owner + member->offset
                            : plan ? crn_blank(decoder, plan)
                                   : member->node->blank;
    if (!source || member->options.when)
        return source && postpone_arm(decoder, member, source, site, frame);
    crn_copy_described(member->node, to, source);
    return crn_duplicate_value(decoder->allocations, member->node, to, source, frame);
}

bool crn_decode_absent_arm(crn_decoder *decoder, const crn_value_plan *plan, crn_frame *frame) {
    return finish_arm(decoder, frame->member, plan, false, 0, frame);
}

bool crn_check_arms(crn_decoder *decoder) {
    for (size_t i = 0; i < CRN_LENGTH(&decoder->arms, crn_pending_arm); i++) {
        const crn_pending_arm *arm = &CRN_ITEMS(&decoder->arms, crn_pending_arm)[i];
        crn_frame frame = {.scope = *arm->scope,
                           .base = {arm->source_owner, arm->scope->outer},
                           .member = arm->member,
                           .depth = 1,
                           .kept = arm->scope};
        uint8_t *to = crn_writable(arm->scope->owner) + arm->member->offset;
        const bool active = crn_arm_is_active(arm->member, arm->scope);
        decoder->object = decoder->allocations->object = arm->object;
        if (!active && !arm->source && !wrong_arm(decoder, arm->site))
            return crn_fail_in_frame(decoder->context, &frame, decoder->error);
        if (active && arm->source && arm->site && !crn_decide_arm(decoder, arm->site, CRN_ARM_IS_READ))
            return false;
        if (!active || !arm->source)
            continue;
        crn_copy_described(arm->member->node, to, arm->source);
        if (!crn_duplicate_value(decoder->allocations, arm->member->node, to, arm->source, &frame))
            return false;
    }
    return !decoder->lasting.learned->has_new;
}

static bool decode_field(crn_decoder *decoder, const crn_field_plan *field, const crn_cell *cell,
                         crn_frame *frame) {
    const crn_member *member = frame->member = field->member;
    uint8_t *to = crn_writable(frame->scope.owner) + field->offset;
    const uint8_t *base = (const uint8_t *)frame->base.owner + field->offset;
    if (crn_may_be_out_of_use(member) && crn_arm_is_set_aside(decoder, field, frame))
        return (cell || crn_decoder_skip(decoder, field->field->shape, frame)) &&
               (!member->is_arm || crn_report_stale_arm(decoder, member));
    if (member->is_arm) {
        if (member->options.when || decoder->reads_defaults || !crn_arm_is_active(member, &frame->base))
            base = crn_blank(decoder, &field->value);
        if (!base)
            return false;
        crn_copy_described(member->node, to, base);
    }
    if (!cell)
        return crn_decode_value(decoder, &field->value, to, base, frame);
    return CRN_FEATURE(decoder->context, crn_decode_packed)(decoder, &field->value, cell, field->cell_offset,
                                                            to, base, frame);
}

static bool is_in_cell(const crn_field_plan *field, const crn_cell *cell) {
    return cell && crn_is_held(field->field->shape, cell->bytes + field->cell_offset);
}

static bool is_present(const crn_decoder *decoder, const crn_field_plan *field, size_t index,
                       const uint8_t *mask, const crn_cell *cell) {
    return is_in_cell(field, cell) || (mask && crn_mask_has(mask, index) && !follows(decoder, field));
}

static bool wrong_vacancy(crn_decoder *decoder, const crn_field_plan *field, const crn_frame *frame) {
    const uint64_t site = crn_site_of_doubtful_arm(decoder, field, frame);
    if (site)
        return crn_decide_arm(decoder, site, CRN_ARM_IS_SET_ASIDE);
    crn_error_set(decoder->error, CAIRN_ERROR_TYPE, "the file gives it a value, but its slot is vacant");
    return crn_fail_in_frame(decoder->context, frame, decoder->error);
}

static bool decode_missing(crn_decoder *decoder, const crn_struct_plan *plan, const uint8_t *mask,
                           const crn_cell *cell, crn_frame *frame) {
    const crn_class *live = plan->live;
    uint8_t *to = crn_writable(frame->scope.owner);
    const bool vacant = !decoder->reads_defaults && crn_is_vacant(live, to);
    /* Arms go last, because a tag may be among the other members. */
    for (int arms = 0; arms <= live->has_arms; arms++) {
        for (uint32_t i = 0; i < live->member_count; i++) {
            const crn_member *member = frame->member = &live->members[i];
            const crn_field_plan *field =
                plan->field_of_member[i] == CRN_NONE ? NULL : &plan->fields[plan->field_of_member[i]];
            const bool in_file = field && is_present(decoder, field, plan->field_of_member[i], mask, cell);
            const bool present =
                in_file && !(crn_may_be_out_of_use(member) && crn_arm_is_set_aside(decoder, field, frame));
            const crn_value_plan *value = field && !follows(decoder, field) ? &field->value : NULL;
            bool done = true;
            if (member->is_arm != arms)
                continue;
            if (vacant && !member->options.when_vacant && present &&
                member->node->traits & (CRN_OWNS | CRN_FOLLOWS))
                done = wrong_vacancy(decoder, field, frame);
            else if (vacant && !member->options.when_vacant && member->node->traits & CRN_OWNS)
                crn_copy_described(member->node, to + member->offset, decoder->context->zeros);
            else if (member->is_arm && (!vacant || member->options.when_vacant))
                done = finish_arm(decoder, member, value, present,
                                  in_file ? crn_site_of_doubtful_arm(decoder, field, frame) : 0, frame);
            else if (!present && !member->is_arm)
                done = crn_decode_absent(decoder, value, member->node, to + member->offset,
                                         (const uint8_t *)frame->base.owner + member->offset, frame);
            if (!done)
                return false;
        }
    }
    return true;
}

static bool choose_baseline(crn_decoder *decoder, const crn_struct_plan *plan, const uint8_t *mask,
                            uint8_t *to, crn_frame *frame) {
    const crn_class *live = plan->live;
    /* What a vacant slot of the running game holds is not fit to be kept. */
    if (decoder->patches && crn_is_vacant(live, frame->base.owner)) {
        if (!(frame->base.owner = crn_prototype(decoder, plan)))
            return false;
        crn_copy_described(&live->self, to, frame->base.owner);
    }
    if (!mask || !live->reads_ahead)
        return true;
    if (!read_ahead(decoder, plan, mask, to, frame))
        return false;
    /* What a file omitted before the type had a baseline is the file's default. */
    const bool picks = plan->file->flags & CRN_TYPE_INSTANCED && live->options.baseline &&
                       !decoder->reads_defaults && !decoder->patches && !crn_is_vacant(live, to);
    const uint8_t *entry = picks ? crn_call_baseline(live, to) : NULL;
    if (!entry)
        return true;
    frame->base.owner = entry;
    crn_copy_described(&live->self, to, entry);
    return read_ahead(decoder, plan, mask, to, frame);
}

static CRN_NOINLINE bool decode_any_field(crn_decoder *decoder, const crn_struct_plan *plan, uint32_t index,
                                          const uint8_t *mask, const crn_cell *cell, crn_frame *frame) {
    const crn_field_plan *field = &plan->fields[index];
    const bool packed = is_in_cell(field, cell);
    const bool written = mask && crn_mask_has(mask, index);
    if (packed == written)
        return !packed || crn_held_twice(decoder, frame);
    if (!field->member)
        return decode_unknown(decoder, plan, field, written, frame);
    if (written && follows(decoder, field))
        return crn_decoder_skip(decoder, field->field->shape, frame);
    return decode_field(decoder, field, packed ? cell : NULL, frame);
}

static void clear_arms(const crn_decoder *decoder, const crn_class *live, uint8_t *to) {
    for (uint32_t i = 0; i < live->member_count; i++)
        if (live->members[i].is_arm)
            crn_copy_described(live->members[i].node, to + live->members[i].offset, decoder->context->zeros);
}

CRN_INLINE uint64_t fields_in_group(const crn_decoder *decoder, const uint8_t *mask,
                                    const crn_leaf_group *group) {
    if (decoder->reader.end - mask >= (ptrdiff_t)sizeof(uint64_t))
        return crn_load_little(mask, sizeof(uint64_t)) & group->all;
    return crn_load_little(mask, crn_mask_size(group->count));
}

/* Takes the first of `left` the general way, and goes on with the rest, of which `by_leaves` may be leaves.
 */
static CRN_NOINLINE bool decode_left(crn_decoder *decoder, const crn_struct_plan *plan, uint32_t first,
                                     uint64_t left, uint64_t by_leaves, const uint8_t *mask,
                                     crn_frame *frame) {
    if (CRN_TAKES_SHORTCUTS && left && decoder->error->code == CAIRN_OK && !(left & ~by_leaves))
        left = crn_decode_last_leaves(decoder, &plan->groups[first / CRN_GROUP_SIZE], left, frame);
    while (left) {
        if (decoder->error->code != CAIRN_OK ||
            !decode_any_field(decoder, plan, first + crn_lowest_bit(left), mask, NULL, frame))
            return false;
        left &= left - 1;
        const uint64_t run = crn_leading_run(left, by_leaves);
        if (run)
            left ^= run ^ crn_decode_leaves(decoder, &plan->groups[first / CRN_GROUP_SIZE], run, frame);
    }
    return true;
}

static bool decode_groups(crn_decoder *decoder, const crn_struct_plan *plan, const uint8_t *mask,
                          crn_frame *frame) {
    for (uint32_t first = 0; first < plan->file->field_count; first += CRN_GROUP_SIZE) {
        const crn_leaf_group *group = &plan->groups[first / CRN_GROUP_SIZE];
        const uint64_t present = fields_in_group(decoder, mask + first / 8, group);
        const uint64_t run = crn_leading_run(present, ~group->arms);
        const uint64_t left = present ^ run ^ crn_decode_leaves(decoder, group, run, frame);
        if (!decode_left(decoder, plan, first, left, ~group->arms, mask, frame))
            return false;
    }
    return true;
}

static CRN_NOINLINE bool decode_any_struct(crn_decoder *decoder, const crn_struct_plan *plan, bool in_file,
                                           const crn_cell *cell, crn_frame *frame) {
    const crn_class *live = plan->live;
    const uint32_t limit = decoder->context->host.limits.depth;
    uint8_t *to = crn_writable(frame->scope.owner);
    if (frame->depth > limit)
        return crn_fail_too_deep(decoder->context, decoder->error);
    const uint8_t *mask = in_file ? crn_take_mask(&decoder->reader, plan->file->field_count) : NULL;
    if (in_file && !mask)
        return crn_malformed(decoder, frame->up);
    if (!cell && !choose_baseline(decoder, plan, mask, to, frame))
        return false;
    if (live->has_arms)
        clear_arms(decoder, live, to);
    const bool uses_leaves = mask && !cell && !decoder->reads_defaults && !decoder->poisons.size &&
                             limit - frame->depth >= live->leaves.depth;
    if (uses_leaves && !decode_groups(decoder, plan, mask, frame))
        return false;
    if (uses_leaves && live->is_uniform)
        return crn_inherit_owned(decoder, plan, mask, frame);
    for (uint32_t i = 0; !uses_leaves && i < plan->file->field_count; i++)
        if (!decode_any_field(decoder, plan, i, mask, cell, frame))
            return false;
    return decode_missing(decoder, plan, mask, cell, frame);
}

CRN_INLINE bool has_word_left(const crn_decoder *decoder) {
    return crn_left(&decoder->reader) >= sizeof(uint64_t);
}

/* Whether it has one group, and needs nothing before its leaves are read. */
CRN_INLINE bool is_usual_record(const crn_decoder *decoder, const crn_struct_plan *plan,
                                const crn_frame *frame) {
    const crn_class *live = plan->live;
    if (!live->leaves.is_one_pass || plan->file->field_count > CRN_GROUP_SIZE || decoder->patches ||
        decoder->reads_defaults || decoder->poisons.size)
        return false;
    if (live->has_arms &&
        !(live->leaves.has_blank_arms && decoder->plan->identical && frame->base.owner == live->defaults))
        return false;
    return frame->depth + live->leaves.depth <= decoder->context->host.limits.depth;
}

/* For such a struct: whether all that its absent members need is copies of what their baselines own. */
CRN_INLINE bool lacks_only_copies(const crn_decoder *decoder, const crn_struct_plan *plan, uint64_t present,
                                  const crn_frame *frame) {
    const crn_class *live = plan->live;
    const crn_leaf_group *group = live->leaves.groups;
    if (crn_is_vacant(live, frame->scope.owner))
        return decoder->plan->identical && !live->has_arms && !plan->owner_count &&
               !(present & ~group->numbers);
    const uint64_t active = crn_active_arms(live, 0, group->arms, &frame->scope);
    return !(present & group->arms & ~active) && !(active & ~present & group->owning_arms);
}

/* Its mask must be there to be read as a word. A new object has the defaults as its baseline. */
CRN_INLINE bool decode_usual_struct(crn_decoder *decoder, const crn_struct_plan *plan, crn_frame *frame,
                                    bool is_new_object) {
    const crn_leaf_group *group = plan->groups;
    const uint8_t *mask = decoder->reader.at;
    const uint64_t present = crn_load_little(mask, sizeof(uint64_t)) & group->mask_bits;
    if (present & ~group->all)
        return crn_malformed(decoder, frame->up);
    decoder->reader.at += group->mask_size;
    const uint64_t left = crn_decode_leaves(decoder, group, present, frame);
    if (left && !decode_left(decoder, plan, 0, left, UINT64_MAX, mask, frame))
        return false;
    if (!plan->live->is_uniform && !lacks_only_copies(decoder, plan, present, frame))
        return decode_missing(decoder, plan, mask, NULL, frame);
    if (!is_new_object || !plan->owns_only_strings)
        return !plan->owner_count || crn_inherit_owned(decoder, plan, mask, frame);
    const uint64_t absent = plan->default_strings & ~present;
    return !absent || crn_copy_default_strings(decoder, plan, absent, crn_writable(frame->scope.owner));
}

bool crn_decode_struct(crn_decoder *decoder, const crn_struct_plan *plan, uint8_t *to, const uint8_t *base,
                       crn_frame *up, bool in_file, const crn_cell *cell) {
    crn_frame frame = crn_struct_frame(up, to, base);
    if (!in_file || cell || !is_usual_record(decoder, plan, &frame) || !has_word_left(decoder))
        return decode_any_struct(decoder, plan, in_file, cell, &frame);
    return decode_usual_struct(decoder, plan, &frame, false);
}

bool crn_decode_plain_records(crn_decoder *decoder) {
    const uint32_t lookahead = 8;
    const uint32_t count = decoder->package->object_count;
    const crn_struct_plan *plan = decoder->plan->objects[decoder->package->objects[decoder->reached].type];
    const crn_class *type = plan->live;
    const crn_slot *slot = &decoder->slots[decoder->reached];
    decoder->in_place = decoder->patches = decoder->inherits = false;
    const crn_frame first = crn_struct_frame(NULL, NULL, type->defaults);
    const bool is_usual = is_usual_record(decoder, plan, &first);
    do {
        decoder->object = decoder->lasting.object = decoder->reached++;
        if (decoder->reached + lookahead < count)
            CRN_PREFETCH(slot[lookahead].address);
        crn_start_object(type, slot->address, type->defaults);
        crn_frame frame = crn_struct_frame(NULL, slot->address, type->defaults);
        if (!(is_usual && has_word_left(decoder) ? decode_usual_struct(decoder, plan, &frame, true)
                                                 : decode_any_struct(decoder, plan, true, NULL, &frame)))
            return false;
        if (decoder->reader.failed)
            return crn_malformed(decoder, NULL);
        slot++;
    } while (decoder->reached < count && slot->type == type && slot->address);
    return true;
}
