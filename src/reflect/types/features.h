/* Code that only some games need.
 *
 * The rest of the library calls these functions through the context, and not by name. The description macro
 * or the public call that makes one needed installs it there, so a game's linker drops those that it cannot
 * need. src/features says which installs what. */
#ifndef CRN_TYPES_FEATURES_H
#define CRN_TYPES_FEATURES_H

#include <cairn/describe.h>

/* Each member has its function's name. The macros below give it that function's type. */
typedef struct crn_features {
    /* Arrays, lists and grids. */
    cairn_i_function crn_view_of, crn_follow_edges_of_run, crn_duplicate_sequence, crn_encode_sequence,
        crn_decode_sequence, crn_decode_packed, crn_settle_lengths, crn_report_cut_lists,
        crn_write_back_sequence, crn_follow_partner, crn_regions_add, crn_list_sequence, crn_measure_trailing,
        crn_survey_sequence, crn_take_parts, crn_add_part_writers;
    /* Those whose elements have names or exist before a load. */
    cairn_i_function crn_encode_named, crn_decode_named, crn_decode_named_bits, crn_encode_existing,
        crn_decode_existing, crn_reset_existing, crn_write_back_map, crn_restate_stamps;
    /* Generated and nameless tables. */
    cairn_i_function crn_begin_generation, crn_generate, crn_undo_generation, crn_end_generation,
        crn_state_table_lengths, crn_note_table_lengths;
    /* The containers of stb_ds. C++ maps need the last too. */
    cairn_i_function crn_make_stb, crn_index_stb_maps, crn_check_map_keys;
    /* Pointers in structs. */
    cairn_i_function crn_follow_edge, crn_add_pointer_writers, crn_take_targets, crn_set_element_pointers,
        crn_review_lost_pointer, crn_find_chains, crn_relink, crn_join_headless, crn_with_new_links;
    /* Dynamic values. */
    cairn_i_function cairn_type_of_cairn_list, cairn_type_of_cairn_table;
    /* Classes with lifetimes, and managed values. */
    cairn_i_function crn_fault_of_managed, crn_check_subclasses, crn_name_alternatives,
        crn_construct_defaults, crn_construct_blank, crn_contents_of, crn_make_managed_object,
        crn_make_owned_object, crn_make_contained, crn_insert_staged, crn_encode_smart_pointer,
        crn_decode_smart_pointer, crn_add_managed_writers, crn_take_managed_leaf, crn_join_watchers,
        crn_follow_managed_edge, crn_set_parts_aside, crn_plan_old_parts, crn_destroy_parts;
    /* Types with versions, and migrations. */
    cairn_i_function crn_migrate, crn_redirect_moved;
    /* Data files. */
    cairn_i_function crn_bind_mount, crn_commit_mount;
} crn_features;

#define CRN_INSTALL(context, function) ((context)->features.function = (cairn_i_function)(function))
#define CRN_IS_INSTALLED(context, function) ((context)->features.function != NULL)
/* For a caller that has met what needs the function, or has asked whether it is installed. */
#define CRN_FEATURE(context, function) ((__typeof__(function) *)(context)->features.function)

#endif
