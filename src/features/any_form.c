/* Programs that were compiled against release 1 add every form with this one call. */
#include <cairn/describe.h>

void cairn_i_add(cairn_builder *builder, const cairn_i_node *node) {
    cairn_i_use_named_elements(builder);
    cairn_i_use_stb(builder);
    cairn_i_use_dynamic_values(builder);
    cairn_i_add_node(builder, node);
}
