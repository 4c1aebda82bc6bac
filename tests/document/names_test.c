/* Given names that look like a type and a serial, in conversions, edits, merges and salvage. */
#include "document/fixture.h"

DOCUMENT_SUITE(names);

#define CREATURES(objects) \
    parse("type Item\n count: u8 = 1\nend\n" \
          "type Creature\n hp: i32\n friends: list ref Creature\n target: weak Creature\n home: link\nend\n" \
          "root player=Creature_1\n" objects)
#define ALONE "object Creature_1\nend\n"

/* Serial 5 has no name of its own, another object has taken its usual one, and a third is given its own. */
static const cairn_image *clash(void) {
    return CREATURES("object Creature_1\n friends=[Creature__5, Creature_5, Creature_9]\nend\n"
                     "object Creature_5 type=Creature serial=8\n hp=8\nend\n"
                     "object Creature_9 serial=9\nend\n"
                     "object Creature__5 type=Creature\n hp=5\nend\n");
}

static void assert_same_bytes(const cairn_image *a, const cairn_image *b) {
    const cairn_buffer first = written(a, CAIRN_FORMAT_BINARY);
    const cairn_buffer second = written(b, CAIRN_FORMAT_BINARY);
    cr_assert(first.size == second.size && memcmp(first.data, second.data, first.size) == 0);
}

Test(names, names_that_clash_survive_every_encoding) {
    const cairn_image *image = clash();
    ASSERT_VALUE(image, "player.friends[0].hp", "5");
    ASSERT_VALUE(image, "Creature__5.hp", "5");
    ASSERT_VALUE(image, "Creature_5.hp", "8");
    for (cairn_format format = 0; format <= LAST_FORMAT; format++) {
        const cairn_buffer bytes = written(image, format);
        assert_same_bytes(image,
                          keep(cairn_image_read_memory(context, bytes.data, bytes.size, NULL, &error)));
    }
}

Test(names, a_reference_to_a_given_name_is_not_taken_for_a_serial) {
    const cairn_image *image = CREATURES("object Creature_1\n friends=[Chief]\n target=Creature_6\nend\n"
                                         "object Creature_6 type=Creature serial=7\n hp=77\nend\n"
                                         "object Chief type=Creature serial=6\nend\n");
    ASSERT_VALUE(parse((const char *)written(image, CAIRN_FORMAT_TEXT).data), "player.target.hp", "77");
}

Test(names, text_with_names_that_clash_can_be_edited_and_salvaged) {
    const cairn_image *image = clash();
    const cairn_buffer text = written(image, CAIRN_FORMAT_TEXT);
    assert_same_bytes(image,
                      keep(cairn_image_salvage(context, text.data, text.size, NULL, &reporting, &error)));
    ASSERT_TEXT(report, "");
    cairn_buffer edited;
    ASSERT_OK(cairn_edit_memory(context, text.data, text.size, "Creature__5.target", "Creature__5", &edited,
                                NULL, &error));
    ASSERT_TEXT(
        differences(image, keep(cairn_image_read_memory(context, edited.data, edited.size, NULL, &error))),
        "~ Creature__5.target: null -> Creature__5\n");
    cairn_buffer_free(&edited);
}

Test(names, a_merge_does_not_pair_a_given_name_with_a_serial) {
    const cairn_image *ours = CREATURES(ALONE "object Creature_2\n hp=1\nend\n");
    const cairn_image *theirs = CREATURES(ALONE "object goblin_2 type=Creature\n hp=2\nend\n");
    const cairn_image *result = keep(cairn_image_merge(CREATURES(ALONE), ours, theirs, &reporting, &error));
    ASSERT_VALUE(result, "Creature_2.hp", "1");
    ASSERT_VALUE(result, "goblin_2.hp", "2");
}

Test(names, their_links_avoid_the_names_that_we_gave) {
    /* Ours takes serial 2, so theirs moves to 3, whose usual name ours has. */
    const cairn_image *ours = CREATURES(ALONE "object Creature_3 type=Item\nend\n");
    const cairn_image *theirs = CREATURES(ALONE "object Creature_2\n hp=2\n home=main:Creature_2\nend\n");
    const cairn_image *result = keep(cairn_image_merge(CREATURES(ALONE), ours, theirs, &reporting, &error));
    ASSERT_VALUE(result, "Creature_3.count", "1");
    ASSERT_VALUE(result, "Creature__3.home.hp", "2");
}
