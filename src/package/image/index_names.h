/* From records that spell their names to the canonical form, which has a name table. */
#ifndef CRN_IMAGE_INDEX_NAMES_H
#define CRN_IMAGE_INDEX_NAMES_H

#include "package/image/writer.h"

/* crn_writer_finish, for a writer that was given spelled records. */
crn_blob *crn_writer_finish_spelled(crn_writer *writer, const crn_host *host, crn_span schema_bytes,
                                    crn_span *bytes, cairn_error *error);

#endif
