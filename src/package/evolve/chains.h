/* The linked lists of a package that pass through objects of unknown types.
 *
 * A pointer to such an object loads as NULL, which in a list would cut off the game's own objects behind it.
 * So a load closes the list up, and a save puts the unknown objects back.
 *
 * No description says which pointers are links, and a `target` must not be taken for one. So it goes by the
 * shape of the data, and between equals by the names: see chain_links.c. */
#ifndef CRN_EVOLVE_CHAINS_H
#define CRN_EVOLVE_CHAINS_H

#include "package/evolve/plan.h"
#include "package/tree/document.h"

/* In a linkage's `routes`, beside the index of the field that leads to the one node in a struct. */
#define CRN_HAS_NO_NODE CRN_NONE
#define CRN_HAS_MANY_NODES (CRN_NONE - 1)
#define CRN_IS_THE_NODE (CRN_NONE - 2)

/* One way in which objects are chained. A node is an object that is, or that embeds, just one `type`. */
typedef struct crn_linkage {
    uint32_t type;
    uint32_t forward;       /* a field of it */
    uint32_t backward;      /* another, or CRN_NONE */
    const uint32_t *routes; /* by type */
} crn_linkage;

/* By type; NULL if out of memory. */
const uint32_t *crn_node_routes(crn_arena *arena, const crn_schema *schema, uint32_t node_type);

/* The index of the node that a reference leads to, or CRN_NONE. */
uint32_t crn_node_at(const crn_package *package, const uint32_t *routes, crn_ref ref);

/* By object, what one field of its node holds. NULL after a failure. */
crn_ref *crn_read_links(crn_arena *arena, crn_document *document, const uint32_t *routes,
                        const crn_shape *field);

typedef struct crn_chain {
    const crn_linkage *linkage;
    crn_ref *nodes; /* in order */
    uint32_t count;
    crn_ref after;  /* what the last node leads to, which in a ring is the first */
    crn_ref before; /* what the first leads back to */
    bool is_ring;
    bool has_head;       /* that the game knows */
    uint32_t head_owner; /* an object, or CRN_NONE for a root */
    uint32_t head_root;
} crn_chain;

typedef enum crn_link_role {
    CRN_LINK_FORWARD,
    CRN_LINK_BACKWARD,
    CRN_LINK_HEAD,
    CRN_LINK_TAIL
} crn_link_role;

typedef struct crn_chain_link {
    crn_link_role role;
    uint32_t chain;
    uint32_t position; /* of its target */
} crn_chain_link;

typedef struct crn_chains {
    const crn_package *package;
    const crn_plan *plan;
    crn_buffer list;  /* crn_chain */
    crn_buffer links; /* crn_chain_link */
    crn_map by_site;
    crn_arena arena;
} crn_chains;

/* The package and the plan must outlast the result, which is NULL after a failure. */
crn_chains *crn_chains_create(const cairn_context *context, const crn_package *package, const crn_plan *plan,
                              cairn_error *error);
/* Of that, the search. A game with no pointers in its structs has no lists. */
bool crn_find_chains(crn_chains *chains, cairn_error *error);
void crn_chains_destroy(crn_chains *chains);

/* What the property `member` of the object `owner` is to the list of `target`, or NULL if nothing. Without a
 * member, `owner` is a root. */
const crn_chain_link *crn_find_link(const crn_chains *chains, uint32_t owner, const crn_member *member,
                                    uint32_t target);

/* Where a link leads once the unknown objects are left out. */
crn_ref crn_next_known(const crn_chains *chains, const crn_chain_link *link);

#endif
