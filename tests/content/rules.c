#include "content/rules.h"

void if_missing(const char *set, const char *name, cairn_remedy remedy, const char *replacement) {
    const cairn_content_rule rule = {.set = set, .name = name, .remedy = remedy, .replacement = replacement};
    ASSERT_OK(cairn_if_missing(context, &rule, &error));
}

void stand_in(const char *set, const char *replacement) {
    if_missing(set, NULL, CAIRN_REMEDY_PLACEHOLDER, replacement);
}

const char *missing_in_file(cairn_root roots) {
    static char text[4096];
    cairn_missing_list list;
    cairn_image *image = cairn_image_read_file(context, save_path(), NULL, &error);
    ASSERT_OK(image && cairn_find_missing(context, image, roots, NULL, &list, &error));
    cairn_image_destroy(image);
    size_t without_remedy = 0;
    text[0] = '\0';
    for (size_t i = 0; i < list.count; i++) {
        const bool fails = list.items[i].remedy == CAIRN_REMEDY_NONE;
        const size_t used = strlen(text);
        (void)snprintf(text + used, sizeof text - used, "%s%s:%s%s", i ? " " : "", list.items[i].set,
                       list.items[i].name, fails ? "!" : "");
        without_remedy += fails;
    }
    cr_assert_eq(list.without_remedy, without_remedy);
    cairn_missing_list_free(&list);
    return text;
}
