/* The descriptions behind dynamic values. */
#include "reflect/types/context.h"
#include "reflect/types/describe.h"

void cairn_i_use_dynamic_values(cairn_builder *builder) {
    cairn_context *context = builder->context;
    CRN_INSTALL(context, cairn_type_of_cairn_list);
    CRN_INSTALL(context, cairn_type_of_cairn_table);
    cairn_i_use_sequences(builder);
    cairn_i_use_pointers(builder);
}

/* Its one property is the whole struct. */
void cairn_type_of_cairn_value(cairn_builder *cairn_b) {
    if (!cairn_i_type(cairn_b, "cairn_value", sizeof(cairn_value), _Alignof(cairn_value)))
        return;
    cairn_b->type->builtin = CRN_BUILTIN_VALUE;
    cairn_i_property(cairn_b, "value", 0, _Alignof(cairn_value), &(const cairn_property_options){0});
    cairn_i_use_dynamic_values(cairn_b);
    cairn_i_add_node(cairn_b,
                     &(const cairn_i_node){.form = CAIRN_I_FORM_DYNAMIC, .size = sizeof(cairn_value)});
}

CAIRN_TYPE(cairn_list)
    cairn_b->type->builtin = CRN_BUILTIN_LIST;
    CAIRN_LIST(items, count, CAIRN_OF_DYNAMIC, .capacity = CAIRN_MEMBER(capacity))
CAIRN_END

CAIRN_TYPE(cairn_entry)
    CAIRN_DYNAMIC(key)
    CAIRN_DYNAMIC(value)
CAIRN_END

CAIRN_TYPE(cairn_table)
    cairn_b->type->builtin = CRN_BUILTIN_TABLE;
    CAIRN_LIST(entries, count, CAIRN_OF_STRUCT(cairn_entry), .capacity = CAIRN_MEMBER(capacity))
    CAIRN_DYNAMIC(tag)
CAIRN_END
