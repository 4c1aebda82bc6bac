/* Rows that a table has lost, named by pointers and indices, in lists and in grids. */
#include "content/rules.h"

PATCH_SUITE(keys);

typedef struct Ware {
    char id[16];
} Ware;

static Ware wares[200];
static size_t ware_count;
CAIRN_TABLE(wares, Ware, wares, ware_count, id)

static void stock(const char *ids) {
    for (ware_count = 0; *ids; ware_count++) {
        const size_t length = strcspn(ids, " ");
        (void)snprintf(wares[ware_count].id, sizeof wares->id, "%.*s", (int)length, ids);
        ids += length + (ids[length] != '\0');
    }
}

#define MODDED "rope junk mod_wand mod_orb lamp"
#define PLAIN "lamp junk rope"

static const Ware *ware(const char *id) {
    size_t row = 0;
    while (row < ware_count && strcmp(wares[row].id, id) != 0)
        row++;
    cr_assert_lt(row, ware_count, "no %s", id);
    return &wares[row];
}

typedef struct Stack {
    const Ware *ware;
    int count;
} Stack;

typedef struct Shelf {
    const Ware *ware;
    char *label;
} Shelf;

typedef struct Shop {
    const Ware *sign;
    int8_t wanted;
    Stack stacks[200];
    int stack_count;
    uint8_t floor[3][4];
    Shelf shelves[2][3];
    int sold[40];
} Shop;

CAIRN_TYPE(Stack)
    CAIRN_KEY(ware, wares)
    CAIRN_PROP(count)
CAIRN_END

CAIRN_TYPE(Shelf)
    CAIRN_KEY(ware, wares)
    CAIRN_PROP(label, .strings = CAIRN_STRINGS_BORROWED)
CAIRN_END

CAIRN_TYPE(Shop)
    CAIRN_KEY(sign, wares)
    CAIRN_INDEX(wanted, wares)
    CAIRN_LIST(stacks, stack_count, CAIRN_OF_STRUCT(Stack))
    CAIRN_TILES(floor, CAIRN_OF_INDEX(wares))
    CAIRN_TILES(shelves, CAIRN_OF_STRUCT(Shelf))
    CAIRN_ARRAY_BY(sold, wares, CAIRN_OF_VALUE)
CAIRN_END

static Shop shop;
#define SHOP CAIRN_IN_PLACE(Shop, shop)

static void save_modded_shop(void) {
    static char label[] = "rare";
    stock(MODDED);
    shop =
        (Shop){.sign = ware("mod_wand"),
               .wanted = 3,
               .stacks = {{ware("rope"), 1}, {ware("mod_wand"), 2}, {ware("junk"), 3}, {ware("mod_orb"), 4}},
               .stack_count = 4,
               .floor = {{1, 2, 2, 3}, {4}},
               .shelves = {{{ware("mod_orb"), label}, {ware("mod_orb"), NULL}, {ware("mod_wand"), NULL}}},
               .sold = {0, 0, 7}};
    save(SHOP);
    restart();
    stock(PLAIN);
    shop = (Shop){0};
}

static void load_with_the_mod(void) {
    restart();
    stock(MODDED);
    shop = (Shop){0};
    ASSERT_OK(load(SHOP, NULL));
}

static void assert_shop_is_as_first_saved(void) {
    cr_assert(shop.sign == ware("mod_wand") && shop.wanted == 3 && shop.sold[2] == 7);
    cr_assert(shop.stacks[1].ware == ware("mod_wand") && shop.stacks[2].ware == ware("junk") &&
              shop.stacks[3].ware == ware("mod_orb"));
    cr_assert_arr_eq(shop.floor, ((uint8_t[3][4]){{1, 2, 2, 3}, {4}}), sizeof shop.floor);
    cr_assert(shop.shelves[0][0].ware == ware("mod_orb") && shop.shelves[0][1].ware == ware("mod_orb"));
    cr_assert(shop.shelves[0][2].ware == ware("mod_wand") && !shop.shelves[1][0].ware);
    cr_assert_str_eq(shop.shelves[0][0].label, "rare");
}

Test(keys, without_a_rule_the_load_fails_and_lists_them_all) {
    FOR_EACH_FORMAT {
        save_modded_shop();
        cr_assert_str_eq(missing_in_file(SHOP), "wares:mod_wand! wares:mod_orb!");
        ASSERT_FAILS(load(SHOP, NULL), CAIRN_ERROR_UNKNOWN,
                     "Shop_1.sign: no \"mod_wand\" in wares; also missing: \"mod_orb\" in wares");
        cr_assert_null(shop.sign);
        if_missing("wares", "mod_wand", CAIRN_REMEDY_NULL, NULL);
        cr_assert_str_eq(missing_in_file(SHOP), "wares:mod_wand wares:mod_orb!");
        ASSERT_FAILS(load(SHOP, NULL), CAIRN_ERROR_UNKNOWN, "mod_orb");
        cr_assert_null(strstr(error.message, "mod_wand"));
    }
}

Test(keys, a_list_too_long_for_the_error_goes_on_in_warnings) {
    for (ware_count = 0; ware_count < 40; ware_count++) {
        (void)snprintf(wares[ware_count].id, sizeof wares->id, "w%zu", ware_count);
        shop.stacks[shop.stack_count++].ware = &wares[ware_count];
    }
    save(SHOP);
    restart();
    ware_count = 1;
    ASSERT_FAILS(load(SHOP, NULL), CAIRN_ERROR_UNKNOWN, " more missing");
    for (int i = 1; i < 40; i++) {
        char quoted[16];
        (void)snprintf(quoted, sizeof quoted, "\"w%d\"", i);
        cr_assert_neq(!strstr(error.message, quoted), !strstr(warnings, quoted), "%s", quoted);
    }
}

Test(keys, a_placeholder_stands_in_and_the_real_key_returns_with_its_mod) {
    FOR_EACH_FORMAT {
        save_modded_shop();
        for (int session = 0; session < 2; session++) {
            restart();
            stand_in("wares", "junk");
            ASSERT_OK(load(SHOP, NULL));
            ASSERT_SAYS(report, "\"mod_orb\" of wares is missing, and \"junk\" stands in for it");
            cr_assert(shop.sign == ware("junk") && shop.wanted == 1 && shop.floor[0][3] == 1 &&
                      !shop.sold[1]);
            cr_assert(shop.shelves[0][2].ware == ware("junk"));
            save(SHOP);
            save(SHOP);
        }
        load_with_the_mod();
        assert_shop_is_as_first_saved();
    }
}

Test(keys, null_may_be_the_placeholder) {
    FOR_EACH_FORMAT {
        save_modded_shop();
        stand_in(NULL, NULL);
        ASSERT_OK(load(SHOP, NULL));
        cr_assert(!shop.sign && shop.wanted == -1 && shop.floor[0][1] == UINT8_MAX &&
                  !shop.shelves[0][0].ware);
        save(SHOP);
        load_with_the_mod();
        assert_shop_is_as_first_saved();
    }
}

Test(keys, what_the_player_replaces_stays_replaced_and_what_shifts_keeps_its_name) {
    FOR_EACH_FORMAT {
        save_modded_shop();
        stand_in("wares", "junk");
        ASSERT_OK(load(SHOP, NULL));
        shop.sign = ware("lamp");
        shop.floor[0][1] = 0;
        shop.floor[2][2] = 1;
        shop.shelves[0][1].ware = NULL;
        memmove(shop.stacks, shop.stacks + 1, 3 * sizeof(Stack));
        shop.stack_count--;
        save(SHOP);
        load_with_the_mod();
        cr_assert(shop.sign == ware("lamp") && !shop.shelves[0][1].ware &&
                  shop.shelves[0][0].ware == ware("mod_orb"));
        cr_assert(shop.floor[0][1] == 4 && shop.floor[0][2] == 2 && shop.floor[2][2] == 1);
        cr_assert(shop.stacks[0].ware == ware("mod_wand") && shop.stacks[1].ware == ware("junk") &&
                  shop.stacks[2].ware == ware("mod_orb"));
    }
}

Test(keys, the_real_key_is_kept_if_the_mod_comes_on_before_the_save) {
    save_modded_shop();
    stand_in("wares", "junk");
    ASSERT_OK(load(SHOP, NULL));
    stock(PLAIN " mod_wand mod_orb");
    save(SHOP);
    ASSERT_OK(load(SHOP, NULL));
    cr_assert(shop.sign == ware("mod_wand") && shop.stacks[3].ware == ware("mod_orb"));
}

Test(keys, a_renaming_and_null_are_for_good) {
    FOR_EACH_FORMAT {
        save_modded_shop();
        if_missing("wares", "mod_wand", CAIRN_REMEDY_RENAME, "torch");
        if_missing("wares", "torch", CAIRN_REMEDY_RENAME, "lamp");
        if_missing(NULL, "mod_*", CAIRN_REMEDY_NULL, NULL);
        cr_assert_str_eq(missing_in_file(SHOP), "wares:mod_orb");
        ASSERT_OK(load(SHOP, NULL));
        ASSERT_SAYS(report, "\"lamp\" of wares was \"mod_wand\"");
        ASSERT_SAYS(report, "\"mod_orb\" of wares is missing, and is dropped");
        cr_assert(shop.sign == ware("lamp") && shop.sold[0] == 7 && shop.wanted == -1 &&
                  !shop.stacks[3].ware);
        save(SHOP);
        cr_assert_not(file_says("mod_"));
    }
}

Test(keys, dropping_unknown_data_drops_the_real_keys) {
    save_modded_shop();
    stand_in("wares", "junk");
    ASSERT_OK(load(SHOP, &(cairn_load_options){.unknown = CAIRN_UNKNOWN_DROP}));
    save(SHOP);
    cr_assert_not(file_says("mod_"));
}

Test(keys, the_most_exact_rule_counts) {
    save_modded_shop();
    if_missing(NULL, "mod_w*", CAIRN_REMEDY_NULL, NULL);
    if_missing("wares", "mod_*", CAIRN_REMEDY_PLACEHOLDER, "junk");
    if_missing("wares", "mod_*", CAIRN_REMEDY_PLACEHOLDER, "rope");
    if_missing(NULL, "mod_*", CAIRN_REMEDY_NONE, NULL);
    if_missing("spells", "mod_orb", CAIRN_REMEDY_NONE, NULL);
    stand_in("wares", "lamp");
    ASSERT_OK(load(SHOP, NULL));
    cr_assert(!shop.sign && shop.stacks[3].ware == ware("rope"));
}

Test(keys, a_rule_that_leads_nowhere_is_no_remedy) {
    save_modded_shop();
    stand_in("wares", "jnuk");
    cr_assert_str_eq(missing_in_file(SHOP), "wares:mod_wand! wares:mod_orb!");
    ASSERT_FAILS(load(SHOP, NULL), CAIRN_ERROR_UNKNOWN, "no \"mod_wand\" in wares");
}

Test(keys, a_rule_that_makes_no_sense_is_refused) {
    const struct {
        cairn_content_rule rule;
        const char *says;
    } cases[] = {{{.set = "wares", .remedy = CAIRN_REMEDY_RENAME, .replacement = "a"}, "a whole name"},
                 {{.remedy = CAIRN_REMEDY_PLACEHOLDER, .replacement = "a"}, "needs a set"},
                 {{.set = "wares", .replacement = "a"}, "needs CAIRN_REMEDY_RENAME"},
                 {{.name = "", .remedy = CAIRN_REMEDY_NULL}, "empty"},
                 {{.remedy = (cairn_remedy)9}, "no such remedy"}};
    for (size_t i = 0; i < COUNT(cases); i++)
        ASSERT_FAILS(cairn_if_missing(context, &cases[i].rule, &error), CAIRN_ERROR_ARGUMENT, cases[i].says);
    ASSERT_FAILS(cairn_if_missing(context, NULL, &error), CAIRN_ERROR_ARGUMENT, "NULL");
}

Test(keys, a_hand_written_file_gets_renamings_but_no_placeholders) {
    const char text[] = "root shop=S\nobject S type=Shop\n  sign=lmap\nend\n";
    write_file(save_path(), text, strlen(text));
    stock(PLAIN);
    stand_in("wares", "junk");
    ASSERT_FAILS(load(SHOP, NULL), CAIRN_ERROR_UNKNOWN, "no \"lmap\" in wares");
    if_missing("wares", "lmap", CAIRN_REMEDY_RENAME, "lamp");
    ASSERT_OK(load(SHOP, NULL));
    cr_assert(shop.sign == ware("lamp"));
}

static bool ask_load_and_save(cairn_buffer *saved) {
    const cairn_content_rule rule = {
        .set = "wares", .remedy = CAIRN_REMEDY_PLACEHOLDER, .replacement = "junk"};
    cairn_missing_list list = {0};
    cairn_image *image = cairn_image_read_file(context, save_path(), NULL, &error);
    const bool asked = image && cairn_find_missing(context, image, SHOP, NULL, &list, &error);
    cr_assert_eq(list.count, asked ? 2 : 0);
    cairn_missing_list_free(&list);
    cairn_image_destroy(image);
    return asked && cairn_if_missing(context, &rule, &error) && load(SHOP, NULL) &&
           cairn_save_memory(context, saved, SHOP, NULL, &error);
}

Test(keys, any_allocation_may_fail) {
    save_modded_shop();
    for (size_t fail_at = 2, calls = SIZE_MAX; fail_at <= calls + 1; fail_at++) {
        counting_heap heap = {.fail_at = fail_at};
        cairn_buffer saved = {0};
        restart_with(&heap);
        if (ask_load_and_save(&saved)) {
            ASSERT_SAYS((const char *)saved.data, "sign=mod_wand");
            calls = heap.calls;
        } else {
            cr_assert_eq(error.code, CAIRN_ERROR_MEMORY, "%s", error.message);
        }
        cairn_buffer_free(&saved);
        quit();
        cr_assert_eq(heap.live, 0);
    }
}

typedef struct Yard {
    const Ware *heaps[2][2];
} Yard, NewYard;

CAIRN_TYPE(Yard)
    CAIRN_TILES(heaps, CAIRN_OF_KEY(wares))
CAIRN_END

static const char *cell_to_set;

static bool light_the_yard(cairn_migration *yard, cairn_error *refusal) {
    (void)refusal;
    return cairn_migration_set_string(yard, cell_to_set, "lamp");
}

CAIRN_TYPE(NewYard, .name = "Yard", .version = 1)
    CAIRN_TILES(heaps, CAIRN_OF_KEY(wares))
    CAIRN_MIGRATION(0, light_the_yard)
CAIRN_END

Test(keys, a_migration_can_replace_one_key_of_a_grid) {
    FOR_EACH_FORMAT {
        stock(MODDED);
        Yard yard = {{{ware("rope"), ware("mod_orb")}, {NULL, ware("mod_wand")}}};
        save(CAIRN_IN_PLACE(Yard, yard));
        restart();
        stock(PLAIN);
        stand_in("wares", "junk");
        cell_to_set = "heaps[2,0]";
        ASSERT_FAILS(load(CAIRN_IN_PLACE(NewYard, yard), NULL), CAIRN_ERROR_TYPE, "out of range");
        cell_to_set = "heaps[1,0]";
        ASSERT_OK(load(CAIRN_IN_PLACE(NewYard, yard), NULL));
        cr_assert(yard.heaps[0][0] == ware("rope") && yard.heaps[0][1] == ware("lamp"));
        cr_assert(!yard.heaps[1][0] && yard.heaps[1][1] == ware("junk"));
        save(CAIRN_IN_PLACE(NewYard, yard));
        cr_assert_str_eq(missing_in_file(CAIRN_IN_PLACE(NewYard, yard)), "wares:mod_wand");
    }
}
