/* The binary form of a schema. */
#ifndef CRN_IMAGE_SCHEMA_CODEC_H
#define CRN_IMAGE_SCHEMA_CODEC_H

#include "reflect/schema/schema.h"

/* A type whose `defaults` is empty is written with all of them zero. */
void crn_put_schema(crn_buffer *out, const crn_schema *schema);

/* Fills an empty schema with a finished and checked copy. The caller frees it whatever happens. */
bool crn_schema_decode(crn_schema *schema, crn_span bytes, uint32_t depth_limit, cairn_error *error);

#endif
