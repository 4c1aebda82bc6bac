/* What revision 2 adds to every package: facts, and the highest serial ever given. */
#include "document/fixture.h"

DOCUMENT_SUITE(revision);

#define RAT_TYPES \
    "type Rat\n (litter=\"2 to 12\")\n hp: i32 (unit=points)\n" \
    " names: array 2 string (element.capacity=15, always)\n foe: ref Rat\nend\n" \
    "facts\n root rat (formerly=\"mouse vole\")\n table \"rat kinds\" (rows=3)\nend\n"
#define RATS(highest, objects) RAT_TYPES "packageinfo " highest "\n root rat=Rat_1\nend\n" objects

static const char *as_text(const cairn_image *image) {
    return (const char *)written(image, CAIRN_FORMAT_TEXT).data;
}

static void assert_says(const cairn_image *image, const char *text) {
    cr_assert_not_null(strstr(as_text(image), text), "%s is not in:\n%s", text, as_text(image));
}

static void assert_has_rat_facts(const cairn_image *image) {
    assert_says(image, "(litter=\"2 to 12\")");
    assert_says(image, "hp: i32 (unit=points)");
    assert_says(image, "(always, element.capacity=15)");
    assert_says(image, "facts\n  root rat (formerly=\"mouse vole\")\n  table \"rat kinds\" (rows=3)\nend\n");
}

Test(revision, every_encoding_and_salvage_keep_facts_and_the_highest_serial) {
    const cairn_image *rats = parse(RATS("highest=57", "object Rat_1\n hp=3\nend\n"));
    for (cairn_format format = CAIRN_FORMAT_TEXT; format <= LAST_FORMAT; format++) {
        const cairn_buffer saved = written(rats, format);
        const cairn_image *read =
            keep(cairn_image_read_memory(context, saved.data, saved.size, NULL, &error));
        cr_assert_eq(cairn_image_get_info(read).revision, 2);
        cr_assert_eq(cairn_image_get_info(read).format_version, 1);
        assert_has_rat_facts(read);
        assert_says(read, "packageinfo highest=57\n");
        ASSERT_TEXT(as_text(keep(cairn_image_salvage(context, saved.data, saved.size, NULL, NULL, &error))),
                    as_text(rats));
    }
}

Test(revision, an_edit_keeps_them) {
    const cairn_image *edited = EDITED(parse(RATS("highest=57", "object Rat_1\nend\n")), "rat.hp", "4");
    assert_has_rat_facts(edited);
    assert_says(edited, "packageinfo highest=57\n");
}

Test(revision, an_object_added_by_hand_is_numbered_after_the_highest_serial) {
    const cairn_image *rats = parse(RATS("highest=57", "object Rat_1\nend\nobject Boss type=Rat\nend\n"));
    assert_says(rats, "packageinfo\n  Rat_1 type=Rat\n  Boss type=Rat serial=58\n");
}

Test(revision, a_merge_gives_out_no_serial_that_a_side_has_spent) {
    const cairn_image *base = parse(RATS("", "object Rat_1\nend\n"));
    const cairn_image *ours = parse("type Cat\nend\n" RATS("highest=9", "object Rat_1\n hp=1\nend\n"));
    const cairn_image *theirs = parse(RATS("", "object Rat_1\n foe=Rat_2\nend\nobject Rat_2\nend\n"));
    const cairn_image *merged = keep(cairn_image_merge(base, ours, theirs, NULL, &error));
    ASSERT_VALUE(merged, "rat.foe", "Rat_10");
    assert_has_rat_facts(merged);
    theirs = parse(RATS("highest=20", "object Rat_1\n names[0]=\"Remy\"\nend\n"));
    assert_says(keep(cairn_image_merge(base, ours, theirs, NULL, &error)), "packageinfo highest=20\n");
}

Test(revision, a_note_with_an_equals_sign_is_not_taken_for_a_fact) {
    static const char text[] = "type Rat\n hp: i32 (was=health)\nend\n";
    ASSERT_FAILS(cairn_image_read_memory(context, text, sizeof text - 1, NULL, &error), CAIRN_ERROR_TYPE,
                 "\"was\" is not a valid name for a fact");
}

typedef enum Damage {
    Heat,
    Frost,
    DAMAGE_COUNT
} Damage;

typedef struct Party {
    char leader[32];
    char names[2][16];
    int resist[DAMAGE_COUNT];
} Party;

CAIRN_ENUM_TYPE(Damage)
    CAIRN_NAME(Heat, .was = "Fire")
    CAIRN_NAME(Frost)
CAIRN_END

CAIRN_TYPE(Party)
    CAIRN_PROP(leader)
    CAIRN_ARRAY(names, CAIRN_OF_VALUE)
    CAIRN_ENUM_ARRAY(resist, Damage, CAIRN_OF_VALUE)
CAIRN_END

Test(revision, a_save_states_capacities_keying_enums_and_former_roots) {
    Party party = {0};
    cairn_image *image = keep(cairn_image_create(context, &error));
    ASSERT_OK(
        cairn_capture(context, image, cairn_root_was(CAIRN_IN_PLACE(Party, party), "group"), NULL, &error));
    assert_says(image, "(capacity=31)");
    assert_says(image, "(element.capacity=15)");
    assert_says(image, "(enum=Damage)");
    assert_says(image, "Heat (was Fire)");
    assert_says(image, "root party (formerly=group)");
    ASSERT_OK(cairn_capture(context, image, CAIRN_IN_PLACE(Party, party), NULL, &error));
    cr_assert_null(strstr(as_text(image), "formerly"));
}
