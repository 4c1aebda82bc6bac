#include "formats.h"

const cairn_save_options formats[] = {
    {.format = CAIRN_FORMAT_BINARY},
    {.format = CAIRN_FORMAT_TEXT},
    {.format = CAIRN_FORMAT_TEXT, .chunks = CAIRN_CHUNKS_ROWS},
#ifdef CAIRN_WITH_JANSSON
    {.format = CAIRN_FORMAT_JSON},
#endif
#ifdef CAIRN_WITH_ZSTD
    {.format = CAIRN_FORMAT_BINARY, .compression = 1},
    {.format = CAIRN_FORMAT_TEXT, .compression = 1},
#endif
#if defined(CAIRN_WITH_JANSSON) && defined(CAIRN_WITH_SODIUM)
    {.format = CAIRN_FORMAT_JSON, .key = (const uint8_t *)"a key that has thirty-two bytes."},
#endif
};

const size_t format_count = sizeof formats / sizeof *formats;

bool save_then_load(cairn_context *context, cairn_root from, cairn_root to,
                    const cairn_save_options *options) {
    cairn_buffer saved;
    if (!cairn_save_memory(context, &saved, from, options, &error))
        return false;
    const bool loaded = cairn_load_memory(context, saved.data, saved.size, to,
                                          &(cairn_load_options){.key = options->key}, &error);
    cairn_buffer_free(&saved);
    cr_assert(loaded, "a save in format %d does not load: %s", (int)options->format, error.message);
    return true;
}
