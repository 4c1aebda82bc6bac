/* The text encoding, which docs/format-text.md specifies. */
#ifndef CRN_TEXT_TEXT_H
#define CRN_TEXT_TEXT_H

#include "base/file.h"
#include "package/image/image.h"
#include "package/image/package.h"

bool crn_text_read(cairn_image *image, crn_input *input, cairn_error *error);

/* `options` has the game's id and version filled in. */
bool crn_text_write(const cairn_image *image, crn_output *output, const cairn_save_options *options,
                    cairn_error *error);

/* Gives an error whose path is like `Creature_3.slots[2].name` the line and column in `image->source` of that
 * value, or else of the nearest thing around it that is written. A NULL package is "main". */
void crn_text_locate(const cairn_image *image, const char *package, cairn_error *error);

/* Appends to `out` the text that `image` was read from, changed so that `path` (such as `.slots[2].name` or
 * `.tiles[3,4].light`) within the object of that name has the value that `value` spells. Comments and layout
 * stay, and a closing hash that was right is made right again. The caller has checked the value against its
 * type, and reads the result to check the whole. */
bool crn_text_edit(const cairn_image *image, const char *package, crn_span object, crn_span path,
                   crn_span value, crn_buffer *out, cairn_error *error);

/* What the text of one value depends on. */
typedef struct crn_text_scope {
    const crn_host *host;
    const crn_schema *schema;
    /* Names the targets of references. A parser that has `find_name` does not need it. */
    const crn_package *package;
    /* Optional: finds a whole local or imported object, such as `Goblin`, `Creature_3` or `monsters:Goblin`.
     */
    bool (*find_name)(void *user, crn_span name, crn_ref *ref, cairn_error *error);
    void *user;
} crn_text_scope;

/* Takes one binary value from `value` and appends its text: `7`, `"tail"`, `Hunt`, `Level_1.monsters[17]`,
 * `{x=3, y=4}`, `[1, 2]`, `{[2]=5}` for some elements. It is one line unless it holds a chunk, which is
 * spelled as rows. Only what the value holds is printed; no baseline is applied. */
bool crn_text_put_value(const crn_text_scope *scope, crn_buffer *out, crn_reader *value,
                        const crn_shape *shape, cairn_error *error);

/* The reverse: all of `text` must be one value, whose binary form is appended to `out`. A string needs its
 * quotes. Errors have no line. */
bool crn_text_parse_value(const crn_text_scope *scope, crn_buffer *out, crn_span text, const crn_shape *shape,
                          cairn_error *error);

#endif
