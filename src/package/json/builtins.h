/* The types behind dynamic values. JSON writes their objects as bare arrays and objects, and does not spell
 * out their definitions, whose order a program that sorts keys would change. */
#ifndef CRN_JSON_BUILTINS_H
#define CRN_JSON_BUILTINS_H

#include "reflect/schema/schema.h"

/* The index of each in a schema that has it in exactly its usual form, or CRN_NONE. */
typedef struct crn_json_builtins {
    uint32_t value, list, table, entry;
} crn_json_builtins;

#define CRN_JSON_NO_BUILTINS ((crn_json_builtins){CRN_NONE, CRN_NONE, CRN_NONE, CRN_NONE})

/* The bits of their masks. */
enum {
    CRN_JSON_HAS_CONTENT = 1, /* value, items or entries */
    CRN_JSON_HAS_TAG = 2,
    CRN_JSON_HAS_KEY = 1,
    CRN_JSON_HAS_VALUE = 2
};

crn_json_builtins crn_json_find_builtins(const crn_schema *schema);

/* Gives a type that has only its name its fields. `entry` is the index of the type of a table's entries. */
bool crn_json_define_builtin(crn_schema *schema, crn_type *type, uint32_t entry, cairn_error *error);

#endif
