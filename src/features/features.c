#include "features/features.h"

#include "package/evolve/migration_trails.h"
#include "package/evolve/writeback_chains.h"
#include "package/evolve/writeback_stale.h"
#include "package/evolve/writeback_values.h"
#include "package/live/baseline_facts.h"
#include "package/live/decode_elements.h"
#include "package/live/decode_leaves.h"
#include "package/live/decode_named.h"
#include "package/live/encode_named.h"
#include "package/live/generation.h"
#include "package/live/managed_roots.h"
#include "package/live/nameless_tables.h"
#include "package/live/restore.h"
#include "package/live/smart_pointers.h"
#include "package/live/stale.h"
#include "package/live/survey.h"
#include "reflect/memory/allocate.h"
#include "reflect/memory/make_managed.h"
#include "reflect/memory/release.h"
#include "reflect/types/choices.h"
#include "reflect/types/containers.h"
#include "reflect/types/managed.h"

void cairn_i_use_sequences(cairn_builder *builder) {
    cairn_context *context = builder->context;
    CRN_INSTALL(context, crn_view_of);
    CRN_INSTALL(context, crn_follow_edges_of_run);
    CRN_INSTALL(context, crn_duplicate_sequence);
    CRN_INSTALL(context, crn_encode_sequence);
    CRN_INSTALL(context, crn_decode_sequence);
    CRN_INSTALL(context, crn_decode_packed);
    CRN_INSTALL(context, crn_settle_lengths);
    CRN_INSTALL(context, crn_report_cut_lists);
    CRN_INSTALL(context, crn_write_back_sequence);
    CRN_INSTALL(context, crn_follow_partner);
    CRN_INSTALL(context, crn_regions_add);
    CRN_INSTALL(context, crn_list_sequence);
    CRN_INSTALL(context, crn_measure_trailing);
    CRN_INSTALL(context, crn_survey_sequence);
    CRN_INSTALL(context, crn_take_parts);
    CRN_INSTALL(context, crn_add_part_writers);
}

void cairn_i_use_named_elements(cairn_builder *builder) {
    cairn_context *context = builder->context;
    CRN_INSTALL(context, crn_encode_named);
    CRN_INSTALL(context, crn_decode_named);
    CRN_INSTALL(context, crn_decode_named_bits);
    CRN_INSTALL(context, crn_encode_existing);
    CRN_INSTALL(context, crn_decode_existing);
    CRN_INSTALL(context, crn_reset_existing);
    CRN_INSTALL(context, crn_write_back_map);
    CRN_INSTALL(context, crn_restate_stamps);
    cairn_i_use_sequences(builder);
}

void cairn_i_use_generated_tables(cairn_builder *builder) {
    cairn_context *context = builder->context;
    CRN_INSTALL(context, crn_begin_generation);
    CRN_INSTALL(context, crn_generate);
    CRN_INSTALL(context, crn_undo_generation);
    CRN_INSTALL(context, crn_end_generation);
}

void cairn_i_use_nameless_tables(cairn_builder *builder) {
    cairn_context *context = builder->context;
    CRN_INSTALL(context, crn_state_table_lengths);
    CRN_INSTALL(context, crn_note_table_lengths);
}

void cairn_i_use_stb(cairn_builder *builder) {
    cairn_context *context = builder->context;
    CRN_INSTALL(context, crn_make_stb);
    CRN_INSTALL(context, crn_index_stb_maps);
    CRN_INSTALL(context, crn_check_map_keys);
    cairn_i_use_sequences(builder);
}

void cairn_i_use_pointers(cairn_builder *builder) {
    cairn_context *context = builder->context;
    CRN_INSTALL(context, crn_follow_edge);
    CRN_INSTALL(context, crn_add_pointer_writers);
    CRN_INSTALL(context, crn_take_targets);
    CRN_INSTALL(context, crn_set_element_pointers);
    CRN_INSTALL(context, crn_review_lost_pointer);
    CRN_INSTALL(context, crn_find_chains);
    CRN_INSTALL(context, crn_relink);
    CRN_INSTALL(context, crn_join_headless);
    CRN_INSTALL(context, crn_with_new_links);
    CRN_INSTALL(context, crn_take_parts);
    CRN_INSTALL(context, crn_add_part_writers);
}

void crn_use_classes(cairn_builder *builder) {
    cairn_context *context = builder->context;
    CRN_INSTALL(context, crn_fault_of_managed);
    CRN_INSTALL(context, crn_check_subclasses);
    CRN_INSTALL(context, crn_name_alternatives);
    CRN_INSTALL(context, crn_construct_defaults);
    CRN_INSTALL(context, crn_construct_blank);
    CRN_INSTALL(context, crn_contents_of);
    CRN_INSTALL(context, crn_make_managed_object);
    CRN_INSTALL(context, crn_make_owned_object);
    CRN_INSTALL(context, crn_make_contained);
    CRN_INSTALL(context, crn_insert_staged);
    CRN_INSTALL(context, crn_encode_smart_pointer);
    CRN_INSTALL(context, crn_decode_smart_pointer);
    CRN_INSTALL(context, crn_add_managed_writers);
    CRN_INSTALL(context, crn_take_managed_leaf);
    CRN_INSTALL(context, crn_join_watchers);
    CRN_INSTALL(context, crn_follow_managed_edge);
    CRN_INSTALL(context, crn_set_parts_aside);
    CRN_INSTALL(context, crn_plan_old_parts);
    CRN_INSTALL(context, crn_destroy_parts);
    CRN_INSTALL(context, crn_check_map_keys);
    cairn_i_use_named_elements(builder);
    cairn_i_use_pointers(builder);
}

void cairn_i_use_versions(cairn_builder *builder) {
    CRN_INSTALL(builder->context, crn_migrate);
}

void cairn_i_type_options(cairn_builder *builder, const void *options) {
    cairn_i_use_versions(builder);
    cairn_i_set_type_options(builder, options);
}

void cairn_i_migration(cairn_builder *builder, uint32_t version,
                       bool (*migrate)(cairn_migration *migration, cairn_error *error)) {
    CRN_INSTALL(builder->context, crn_redirect_moved);
    crn_builder_add_migration(builder, version, migrate);
}
