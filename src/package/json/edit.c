/* Edits JSON where it stands. The states before and after are both printed, so this knows nothing of how a
 * value is spelled, and the result is read again to be sure that it says what was meant. */
#include "base/error.h"
#include "package/json/checksum.h"
#include "package/json/json.h"
#include "package/json/patch.h"

#ifdef CAIRN_WITH_JANSSON

static bool print_state(const crn_json_change *change, const cairn_image *image, crn_output *output,
                        cairn_error *error) {
    const cairn_save_options options = {.game = image->game, .game_version = image->game_version};
    if (!crn_output_open(output, &image->host, NULL, error))
        return false;
    return change->is_plain ? crn_json_write_plain(image, output, CRN_JSON_TO_COMPARE, error)
                            : crn_json_write(image, output, &options, error);
}

static bool reads_as(const crn_json_change *change, crn_span edited, crn_span meant, cairn_error *error) {
    crn_host quiet = change->after->host;
    quiet.warn = NULL;
    cairn_image again;
    crn_output printed = {0};
    crn_image_init(&again, &quiet);
    const bool is_read =
        crn_json_read(&again, &(crn_input){.bytes = edited, .options = &(cairn_load_options){0}}, error) &&
        print_state(change, &again, &printed, error);
    const bool is_right = is_read && crn_span_equal(crn_buffer_span(&printed.buffer), meant);
    crn_output_close(&printed);
    crn_image_clear(&again);
    if (is_right || error->code == CAIRN_ERROR_MEMORY)
        return is_right;
    return crn_json_fail_layout(crn_error_clear(error));
}

static bool patch_original(const crn_json_change *change, crn_span before, crn_span after, crn_buffer *out,
                           cairn_error *error) {
    const crn_json_patch patch = {
        .before = before,
        .after = after,
        .original = change->original,
        .is_plain_envelope = change->is_plain && cairn_image_has(change->after, CAIRN_METADATA_PACKAGE),
        /* A larger value may be spelled in a way that the file's own revision lacks. */
        .only_scalars = !change->is_plain && change->after->info.revision < CAIRN_FORMAT_REVISION,
        .spelling = change->spelling};
    if (!crn_json_apply_patch(&patch, out, error))
        return false;
    if (!change->is_plain)
        crn_json_carry_checksum(change->original, out->data, out->size);
    return reads_as(change, crn_buffer_span(out), after, error);
}

bool crn_json_edit(const crn_json_change *change, crn_buffer *out, cairn_error *error) {
    crn_output before = {0};
    crn_output after = {0};
    const bool done =
        print_state(change, change->before, &before, error) &&
        print_state(change, change->after, &after, error) &&
        patch_original(change, crn_buffer_span(&before.buffer), crn_buffer_span(&after.buffer), out, error);
    crn_output_close(&before);
    crn_output_close(&after);
    return done;
}

#endif
