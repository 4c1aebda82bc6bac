/* Bringing the three packages of a merge under one schema. */
#ifndef CRN_MERGE_UNIFY_H
#define CRN_MERGE_UNIFY_H

#include "package/tree/document.h"

/* Writes a schema with every type, property and enum name of both sides, and with the types and enum names
 * that only `base` has. A property that one side retyped has its new type. Fails if the sides' versions of a
 * type differ, since only the game can migrate. */
bool crn_unify_schemas(crn_document *base, crn_document *ours, crn_document *theirs, crn_buffer *out);

/* The package under another schema that has all its objects' types. The caller releases the blob. */
crn_blob *crn_convert_package(crn_document *document, crn_span schema_bytes, crn_span *bytes);

#endif
