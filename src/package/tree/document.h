/* A package opened for reading values and rebuilding. Records stay bytes until one is asked for. Objects go
 * by their index in the package. Failures stick in the model's error, with the object's name in its path. */
#ifndef CRN_TREE_DOCUMENT_H
#define CRN_TREE_DOCUMENT_H

#include "package/tree/codec.h"

/* It must not move once open. */
typedef struct crn_document {
    const crn_package *package;
    crn_model model;
    crn_references references;
    struct crn_block_start *blocks;
    size_t *record_starts; /* filled a block at a time */
    crn_model ancestors;   /* holds `merged`, which outlasts a reset of `model` */
    struct crn_merged *merged;
    /* The types behind dynamic values; CRN_NONE where the schema lacks one or gives it another shape. */
    uint32_t value_type, list_type, table_type;
    crn_package owned;
} crn_document;

/* The first opens the package itself, and the second borrows one. Close whatever happens; a document that is
 * all zero may be closed too. */
bool crn_document_open(crn_document *document, const crn_host *host, crn_span bytes,
                       const crn_open_options *options, cairn_error *error);
bool crn_document_view(crn_document *document, const crn_package *package, cairn_error *error);
void crn_document_close(crn_document *document);

static inline crn_shape crn_object_shape(const crn_document *document, uint32_t index) {
    return crn_struct_shape(document->package->objects[index].type);
}

static inline crn_extras crn_object_extras(const crn_document *document, uint32_t index) {
    return document->package->extras ? document->package->extras[index] : (crn_extras){0};
}

/* The bytes of a record; null after a failure. */
crn_span crn_record_bytes(crn_document *document, uint32_t index);

/* Shows `see` each reference in a record, without decoding it. Returns false as soon as `see` does. */
bool crn_see_refs(crn_document *document, uint32_t index,
                  bool (*see)(void *user, const crn_shape *shape, crn_ref ref), void *user);

/* The difference that a record holds. */
const crn_value *crn_record(crn_document *document, uint32_t index);

/* The same merged with the records of its local archetypes. `archetype` gets the imported one that ends the
 * chain, or null. */
const crn_value *crn_flat_record(crn_document *document, uint32_t index, crn_ref *archetype);

/* An object's full value, with defaults and local archetypes applied. */
const crn_value *crn_effective(crn_document *document, uint32_t index);

/* An object's full value, in which whatever any archetype gives, even a local one, is crn_inherited. It is
 * what to convert or merge, and crn_subtract against crn_own_baseline makes a record of it again. */
const crn_value *crn_own_value(crn_document *document, uint32_t index);
const crn_value *crn_own_baseline(crn_model *model, uint32_t type, crn_ref archetype);

/* A reference from the document's packageinfo, with its import, if it is one, added to `writer`. */
crn_ref crn_carry_ref(const crn_document *document, crn_ref ref, crn_writer *writer);

/* Writes an object. The imports in `extras` must already be the writer's. */
void crn_write_object(crn_writer *writer, const crn_schema *schema, crn_object object,
                      const crn_extras *extras, const crn_value *difference);
/* Writes an object as it is, or with the record `difference` if that is not NULL. It may decode into the
 * model, so reset that now and then. */
bool crn_copy_object(crn_document *document, uint32_t index, const crn_value *difference, crn_writer *writer);
/* Also carries over the highest serial ever given. */
void crn_copy_roots(const crn_document *document, crn_writer *writer);

/* Seals what was written, unless the model has failed, and frees the writer. The caller releases the blob. */
crn_blob *crn_finish_package(const crn_model *model, crn_writer *writer, crn_span schema_bytes,
                             crn_span *bytes);

/* The package with one record replaced, or none for CRN_NONE. It resets the model. The caller releases the
 * blob. */
crn_blob *crn_document_replace(crn_document *document, uint32_t index, const crn_value *difference,
                               crn_span *bytes);

#endif
