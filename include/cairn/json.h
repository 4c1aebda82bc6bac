/* Plain JSON, for programs that know nothing of Cairn. Lossless JSON needs nothing from here: save with
 * CAIRN_FORMAT_JSON. Every load reads both sorts. */
#ifndef CAIRN_JSON_H
#define CAIRN_JSON_H

#include <cairn/image.h>

CAIRN_BEGIN_C

/* Writes values with no types or object names. An image whose only root is the dynamic value `data` gives
 * that value; any other gives the envelope with its roots as `modules`. What plain JSON cannot hold, such as
 * a shared object, a cycle or a NaN, fails with its path. The caller frees `saved` with cairn_buffer_free. */
CAIRN_API bool cairn_image_write_plain_json(const cairn_image *image, cairn_buffer *saved,
                                            cairn_error *error);

CAIRN_END_C

#endif
