#include "records.h"

#include <emscripten.h>

/* clang-format off */
EM_JS(void, begin_record, (const char *list), {
    const name = UTF8ToString(list);
    Module["answer"][name].push(Module["record"] = {});
})

EM_JS(void, put_text, (const char *member, const char *text), {
    Module["record"][UTF8ToString(member)] = text ? UTF8ToString(text) : null;
})

EM_JS(void, put_number, (const char *member, double number), {
    Module["record"][UTF8ToString(member)] = number;
})

EM_JS(void, put_flag, (const char *member, bool flag), {
    Module["record"][UTF8ToString(member)] = flag != 0;
})

EM_JS(void, put_bytes, (const char *member, const void *bytes, size_t size), {
    const start = bytes >>> 0;
    Module["record"][UTF8ToString(member)] = bytes ? HEAPU8.slice(start, start + (size >>> 0)) : null;
})

EM_JS(void, put_texts, (const char *member, const char *const *texts, size_t count), {
    Module["record"][UTF8ToString(member)] = Array.from({length: count}, (_, i) => UTF8ToString(HEAPU32[(texts >>> 2) + i]));
})
/* clang-format on */
