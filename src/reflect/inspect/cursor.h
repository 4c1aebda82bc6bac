/* A cursor is a value in the running game, reached by a path. */
#ifndef CRN_INSPECT_CURSOR_H
#define CRN_INSPECT_CURSOR_H

#include "reflect/walk/walk.h"

/* One call's view of a graph. It must not move. */
typedef struct crn_inspector {
    cairn_context *context;
    cairn_error *error;
    crn_roots roots;
    crn_walk walk;
    bool walked; /* the graph is walked only when an object's name or a weak pointer needs it */
    crn_buffer out;
    crn_buffer scratch;
    crn_arena arena; /* cursors' frames */
    /* While one value is being shown: the dynamic lists and tables that it has spelled out. */
    crn_map expanded;
    uint32_t expansion_depth;
} crn_inspector;

bool crn_inspector_open(crn_inspector *inspector, cairn_context *context, cairn_root roots,
                        cairn_error *error);
/* Hands the output to `answer`, which may be NULL, if `succeeded`. Returns whether the call did. */
bool crn_inspector_close(crn_inspector *inspector, bool succeeded, cairn_buffer *answer);
bool crn_inspector_walk(crn_inspector *inspector);

typedef struct crn_cursor {
    const crn_node *node;
    uint8_t *value;
    const uint8_t *base; /* its default, or its archetype's value */
    crn_frame *frame;    /* NULL at a whole object */
    bool read_only;
    bool is_flag_copy; /* `value` is the number of one of a bitset's flags, and is not the game's memory */
} crn_cursor;

bool crn_cursor_at(crn_inspector *inspector, crn_span path, crn_cursor *cursor);
crn_cursor crn_cursor_of_object(const crn_inspector *inspector, const crn_class *type, const void *object);

/* Goes through a reference, or into a dynamic value or a global, until it is at none of them. */
bool crn_cursor_enter(crn_inspector *inspector, crn_cursor *cursor);

/* A struct's member or a sequence's element. `frame` is the caller's to provide. The first is false, with no
 * error, for a member that has no value now. */
bool crn_cursor_member(const crn_cursor *parent, const crn_member *member, crn_frame *frame,
                       crn_cursor *child);
crn_cursor crn_cursor_element(const crn_inspector *inspector, const crn_cursor *parent, const crn_view *view,
                              size_t index, crn_frame *frame);
/* The elements of a bitset that is saved by name are its bits. */
bool crn_cursor_view(const crn_inspector *inspector, const crn_cursor *cursor, crn_view *view);

#define CRN_LINK_TEXT_SIZE ((size_t)2 * CAIRN_NAME_SIZE)

/* `package:object`, or null. */
crn_span crn_text_of_link(const uint8_t *value, char text[CRN_LINK_TEXT_SIZE]);

static inline bool crn_has_elements(const crn_node *node) {
    return node->element && node->form != CAIRN_I_FORM_BITSET;
}

static inline bool crn_is_builtin(const crn_cursor *cursor, crn_builtin builtin) {
    return cursor->node->form == CAIRN_I_FORM_STRUCT && cursor->node->target->builtin == builtin;
}

/* value_print.c. Each appends to `out`. */
bool crn_show_cursor(crn_inspector *inspector, crn_buffer *out, const crn_cursor *cursor);
bool crn_show_object_name(crn_inspector *inspector, crn_buffer *out, const crn_class *type,
                          const void *object);

/* value_parse.c */
bool crn_assign(crn_inspector *inspector, const crn_cursor *cursor, crn_span text);
/* Gives a value its baseline's. */
bool crn_reset(crn_inspector *inspector, const crn_cursor *cursor);

#endif
