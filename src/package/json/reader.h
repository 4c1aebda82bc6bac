/* Builds one package from a JSON tree. An object that is written inside another joins a queue, so nothing
 * recurses over references, and the records are put in the order of their serials at the end. */
#ifndef CRN_JSON_READER_H
#define CRN_JSON_READER_H

#include "base/error.h"
#include "package/image/writer.h"
#include "package/json/baseline.h"
#include "package/json/builtins.h"
#include "package/json/targets.h"
#include "package/json/tree.h"

#ifdef CAIRN_WITH_JANSSON

typedef struct crn_json_reader {
    const crn_json_tree *tree;
    const crn_host *host;
    cairn_error *error;
    const crn_schema *schema;
    crn_json_builtins builtins;
    /* Set for an import, in which no key is special: for each type, the field of each key. */
    const crn_dictionary *keys;
    const crn_schema *game; /* the types that an import was matched to */
    crn_map stand_ins;      /* from a node's address to a place in `made` */
    crn_map map_keys; /* the addresses of strings that were an object's keys, and so may spell any scalar */
    crn_json_targets targets;
    bool has_references;
    bool keeps_rows; /* a migration may want a grid as it is, so it does not become a list */
    bool warned_of_null;
    bool in_defaults;
    bool warned;
    uint32_t depth_left;
    uint64_t work_left;
    crn_buffer out;   /* the records, in the queue's order */
    crn_buffer queue; /* objects */
    crn_buffer slots; /* a stack of the members of the structs being read */
    crn_arena arena;
    crn_writer writer;
    json_t *made; /* an array that keeps the nodes that are not the tree's */
    /* Objects with no "$id" take the package's "serials", then those after the largest in use. */
    json_t *roots, *package;
    size_t next_run;
    uint64_t next_serial, serials_left;
} crn_json_reader;

/* reader.c. The reader must not move. */
void crn_json_reader_init(crn_json_reader *reader, const crn_json_tree *tree, const crn_host *host,
                          cairn_error *error);
void crn_json_reader_free(crn_json_reader *reader);
/* Counts work against the memory limit, and reports a buffer that failed. */
bool crn_json_charge(crn_json_reader *reader, uint64_t work);
/* Has the reader keep a new node until it is freed. If `node` is NULL or memory runs out, fails with NULL. */
json_t *crn_json_keep(crn_json_reader *reader, json_t *node);
/* Queues the object that `node` spells out. `type` is for one with no "$id", or CRN_NONE if it needs one. */
bool crn_json_add_object(crn_json_reader *reader, json_t *node, uint32_t type, crn_ref *ref);
/* Null, a pointer, or an object to queue. */
bool crn_json_read_ref(crn_json_reader *reader, json_t *node, uint32_t type, crn_ref *ref);
/* Reads the queue, checks the package and puts it in the image. */
bool crn_json_finish_package(crn_json_reader *reader, cairn_image *image, crn_span name);

static inline bool crn_json_wrong(const crn_json_reader *reader, const json_t *node, const char *wanted) {
    (void)crn_json_expected(reader->tree, node, wanted, reader->error);
    return false;
}

/* Both add to an error's path, and return false. */
bool crn_json_failed_in(const crn_json_reader *reader, const char *key);
bool crn_json_failed_at(const crn_json_reader *reader, uint64_t index);

/* read_marks.c. A reference is joined to the id in the first `scope` that has both. */
bool crn_json_read_marks(crn_json_reader *reader, json_t *scope);
/* A null span unless the node is a reference. */
crn_span crn_json_referred_id(const crn_json_reader *reader, json_t *node);
/* What described values read in place of the node, which is the node itself if nothing was set. */
json_t *crn_json_stand_in(const crn_json_reader *reader, json_t *node);
/* Takes over `stand_in`, as crn_json_keep does. */
bool crn_json_set_stand_in(crn_json_reader *reader, const json_t *node, json_t *stand_in);

/* read_adapt.c. The reader keeps the nodes that these make, and NULL is a failure. */
json_t *crn_json_adapt(crn_json_reader *reader, json_t *node, const crn_shape *shape);
/* An object as an array of {"key", "value"}, which is what a map of stb_ds is. */
json_t *crn_json_as_pairs(crn_json_reader *reader, json_t *object);
bool crn_json_is_map_key(const crn_json_reader *reader, const json_t *node);
/* Whether an array holds arrays of such elements, and not the elements themselves. */
bool crn_json_has_rows(const crn_json_reader *reader, const json_t *node, const crn_shape *element);

/* read_scalars.c */
bool crn_json_read_scalar(crn_json_reader *reader, const json_t *node, const crn_shape *shape,
                          uint64_t *word);
bool crn_json_read_unsigned(crn_json_reader *reader, const json_t *node, uint32_t *number);
/* A string, bytes or null. The text lasts as long as the reader. */
bool crn_json_read_text(crn_json_reader *reader, json_t *node, crn_span *text);
/* Ignores letter case and separators, so that `maxHp` is `max_hp`. */
bool crn_json_names_are_alike(const char *a, const char *b);

/* read_dynamic.c. These and the next write to `out`. */
bool crn_json_read_dynamic(crn_json_reader *reader, json_t *node);
bool crn_json_read_list_record(crn_json_reader *reader, json_t *node);
bool crn_json_read_table_record(crn_json_reader *reader, json_t *node);
bool crn_json_read_value_record(crn_json_reader *reader, json_t *node);

/* read_values.c */
typedef enum crn_json_struct_role {
    CRN_JSON_MEMBER,
    CRN_JSON_OBJECT, /* it may have "$id", "$name" and "$from" */
    CRN_JSON_CELL    /* its flat fields are packed elsewhere */
} crn_json_struct_role;

bool crn_json_is_identity_key(const char *key);
bool crn_json_read_value(crn_json_reader *reader, json_t *node, const crn_shape *shape,
                         crn_json_baseline baseline);
bool crn_json_read_struct(crn_json_reader *reader, json_t *node, uint32_t type, crn_json_baseline baseline,
                          crn_json_struct_role role);
/* Fails: the JSON array has more elements than the fixed one. */
bool crn_json_too_long(const crn_json_reader *reader, const json_t *node, const crn_shape *shape);
/* From an object whose keys are indices below `limit`. */
bool crn_json_read_entries(crn_json_reader *reader, json_t *node, const crn_shape *element, uint64_t limit);
/* The field that a key stands for; otherwise an error and CRN_NONE. */
uint32_t crn_json_find_field(crn_json_reader *reader, uint32_t type, const char *key);

/* read_grid.c */
bool crn_json_read_grid(crn_json_reader *reader, json_t *node, const crn_shape *element);

/* read_schema.c: fills an empty schema from a package's "enums" and "types", and makes it the reader's. */
bool crn_json_read_schema(crn_json_reader *reader, json_t *package, crn_schema *schema);

/* import.c */
bool crn_json_import(cairn_image *image, const crn_input *input, const crn_json_tree *tree,
                     cairn_error *error);

#endif
#endif
