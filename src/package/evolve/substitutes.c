#include "package/evolve/substitutes.h"

static crn_span key_of_content(crn_substitutes *all, crn_span set, crn_span name) {
    crn_buffer_clear(&all->key);
    crn_put_string(&all->key, set);
    crn_put_string(&all->key, name);
    all->bytes.failed |= all->key.failed;
    return crn_buffer_span(&all->key);
}

void crn_substitutes_add(crn_substitutes *all, const crn_noted_substitute *noted) {
    const crn_substitute substitute = noted->substitute;
    crn_span key = key_of_content(all, noted->set, noted->name);
    key.data = all->bytes.failed ? NULL : (const uint8_t *)crn_arena_text(&all->keys, key);
    if (!key.data || !crn_dictionary_put(&all->offsets, key, all->bytes.size)) {
        all->bytes.failed = true;
        return;
    }
    crn_put(&all->bytes, key.data, key.size);
    crn_put_varint(&all->bytes, noted->kind);
    crn_put_varint(&all->bytes, substitute.remedy);
    crn_put_string(&all->bytes, substitute.name);
    all->has_placeholders |= substitute.remedy == CAIRN_REMEDY_PLACEHOLDER;
}

crn_noted_substitute crn_take_substitute(crn_reader *reader) {
    crn_noted_substitute noted;
    noted.set = crn_take_string(reader);
    noted.name = crn_take_string(reader);
    noted.kind = (cairn_content_kind)crn_take_varint(reader);
    noted.substitute.remedy = (cairn_remedy)crn_take_varint(reader);
    noted.substitute.name = crn_take_string(reader);
    return noted;
}

crn_substitute crn_substitutes_find(crn_substitutes *all, const crn_content *content) {
    const crn_substitute none = {CAIRN_REMEDY_NONE, {NULL, 0}};
    if (!all->offsets.count || !content->name.data)
        return none;
    const size_t offset =
        crn_dictionary_get(&all->offsets, key_of_content(all, crn_span_of(content->set), content->name));
    if (offset == CRN_ABSENT || all->bytes.failed)
        return none;
    crn_reader reader = crn_reader_of((crn_span){all->bytes.data + offset, all->bytes.size - offset});
    return crn_take_substitute(&reader).substitute;
}
