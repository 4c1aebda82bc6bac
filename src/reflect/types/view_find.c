/* Where an element of a sequence is, when they do not lie in one block. */
#include "reflect/types/access.h"
#include "reflect/types/containers.h"
#include "reflect/types/names.h"

uint8_t *crn_view_find(const crn_view *view, size_t index) {
    const crn_node *node = view->node;
    if (view->is_listed)
        return crn_load_pointer(view->handle + index * sizeof(void *));
    if (node->form == CAIRN_I_FORM_ADAPTER)
        return node->adapter->element(node->adapter->user, view->handle, index);
    if (node->container)
        return crn_contained_at(node, view->handle, index);
    if (node->form == CAIRN_I_FORM_TABLE_STATE)
        return crn_pointer_of(crn_names_at(node->names, index)->value);
    return crn_load_pointer(view->handle + index / view->width * sizeof(void *)) +
           index % view->width * view->stride;
}
