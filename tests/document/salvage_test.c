#include <stdio.h>
#include <stdlib.h>

#include "document/fixture.h"

DOCUMENT_SUITE(salvage);

enum {
    CROWD = 300
};

/* Large enough for several blocks of records. */
static const cairn_image *crowd(void) {
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    (void)fputs(
        "type Level\n all: list ref Creature\nend\ntype Creature\n name: string\n next: ref Creature\nend\n"
        "root level=Level_1\nobject Level_1\n all=[",
        stream);
    for (int i = 2; i < CROWD + 2; i++)
        (void)fprintf(stream, "Creature_%d,", i);
    (void)fputs("]\nend\n", stream);
    for (int i = 2; i < CROWD + 2; i++)
        (void)fprintf(stream, "object Creature_%d\n name=\"%040d\"\n next=Creature_%d\nend\n", i, i,
                      i % CROWD + 2);
    (void)fclose(stream);
    const cairn_image *image = parse(text);
    free(text);
    return image;
}

/* Each creature must be either whole or reported lost. Returns how many are whole. */
static int count_kept(const uint8_t *bytes, size_t size) {
    report[0] = '\0';
    const cairn_image *image = keep(cairn_image_salvage(context, bytes, size, NULL, &reporting, &error));
    ASSERT_OK(cairn_image_check(image, NULL, &error));
    int kept = 0;
    for (int i = 2; i < CROWD + 2; i++) {
        char path[32], loss[32], name[48];
        cairn_buffer value;
        (void)snprintf(path, sizeof path, "Creature_%d.name", i);
        (void)snprintf(loss, sizeof loss, "L Creature_%d: ", i);
        (void)snprintf(name, sizeof name, "\"%040d\"", i);
        const bool found = cairn_image_get(image, path, &value, NULL, &error);
        cr_assert_neq(found, strstr(report, loss) != NULL, "%s\n%s", path, report);
        if (found)
            ASSERT_TEXT((const char *)value.data, name);
        cairn_buffer_free(&value);
        kept += found;
    }
    return kept;
}

Test(salvage, a_flipped_byte_in_binary_costs_one_block) {
    const cairn_buffer bytes = written(crowd(), CAIRN_FORMAT_BINARY);
    cr_assert_eq(count_kept(bytes.data, bytes.size), CROWD);
    ASSERT_TEXT(report, "");
    bytes.data[bytes.size / 2] ^= 1;
    const int kept = count_kept(bytes.data, bytes.size);
    cr_assert(kept < CROWD && kept >= CROWD - 4096 / 42, "%d", kept);
    ASSERT_REPORTED(", and is taken out of the list");
    ASSERT_REPORTED(".next: referred to Creature_");
}

Test(salvage, a_damaged_section_of_a_later_version_is_lost_and_not_passed_on) {
    const cairn_image *image = parse("section extra kind=9 \"of a later version\"\n"
                                     "package main\ntype Rat\n hp: i32\nend\nobject Rat_1\n hp=4\nend\n");
    const cairn_buffer bytes = written(image, CAIRN_FORMAT_BINARY);
    uint8_t *content = bytes.data;
    while (memcmp(content, "later", 5) != 0)
        content++;
    *content = 'w';
    const cairn_image *salvaged =
        keep(cairn_image_salvage(context, bytes.data, bytes.size, NULL, &reporting, &error));
    ASSERT_REPORTED("L extra: the whole section");
    ASSERT_VALUE(salvaged, "Rat_1.hp", "4");
    cr_assert_null(strstr((const char *)written(salvaged, CAIRN_FORMAT_TEXT).data, "extra"));
}

Test(salvage, a_cut_costs_only_what_follows_it) {
    for (cairn_format format = CAIRN_FORMAT_TEXT; format <= CAIRN_FORMAT_BINARY; format++) {
        const cairn_buffer bytes = written(crowd(), format);
        cr_assert_eq(count_kept(bytes.data, bytes.size - (format == CAIRN_FORMAT_TEXT ? 60 : 10)), CROWD - 1);
    }
}

Test(salvage, a_damaged_header_costs_no_object) {
    const cairn_buffer bytes = written(crowd(), CAIRN_FORMAT_BINARY);
    memset(bytes.data, 0, 24);
    cr_assert_eq(count_kept(bytes.data, bytes.size), CROWD);
    ASSERT_REPORTED("L : the directory");
}

Test(salvage, damaged_text_costs_the_objects_that_it_touches) {
    const cairn_buffer bytes = written(crowd(), CAIRN_FORMAT_TEXT);
    strstr((char *)bytes.data, "0017\"")[4] = '[';
    strstr((char *)bytes.data, "object Creature_99 ")[1] = '\1';
    cr_assert_eq(count_kept(bytes.data, bytes.size), CROWD - 2);
    ASSERT_REPORTED("L Creature_17: line ");
    ASSERT_REPORTED("L Creature_99: its block is missing");
}

#define LEVEL(players_values, chiefs_values) \
    "enum Terrain\n Floor Wall\nend\n" \
    "type Tile\n terrain: Terrain as u8\n decal: key decals\nend\n" \
    "type Creature\n name: string = \"goblin\"\n hp: i32\n slots: list i32\n target: weak Creature\nend\n" \
    "type Level\n tiles: grid Tile\n creatures: list ref Creature\nend\n" \
    "root level=Level_1\nroot player=Creature_2\n" \
    "object Level_1\n tiles:{ 3x1\n '#'={terrain=Wall}\n '~'={decal=moss}\n |#~#|\n }\n" \
    " creatures=[Creature_2, Creature_3, Creature_4]\nend\n" \
    "object Creature_2\n name=\"Ada\"\n" players_values "\nend\n" \
    "object Creature_3 from=Chief\n target=Creature_2\nend\n" \
    "object Creature_4 type=Creature from=monsters:Orc\n slots[1]=3\nend\n" \
    "object Chief type=Creature\n slots=[1, 2]\n" chiefs_values "\nend\n"

Test(salvage, a_lost_root_keeps_its_defaults_and_an_heir_keeps_its_own_values) {
    const char *text = LEVEL("hp = ?", "hp=3 0");
    const cairn_image *image =
        keep(cairn_image_salvage(context, text, strlen(text), NULL, &reporting, &error));
    ASSERT_VALUE(image, "player.name", "\"goblin\"");
    ASSERT_VALUE(image, "Creature_3.target", "Creature_2");
    ASSERT_VALUE(image, "level.tiles[1,0].decal", "moss");
    ASSERT_REPORTED("it is a root, so it is kept with its defaults");
    ASSERT_REPORTED("L Creature_3: what it inherited");
}

/* A slot's shape, in which each package has a value that names it. */
static const cairn_image *four_packages(void) {
    const char *const names[] = {"metadata", "main", "cellar", "tower"};
    char text[1024] = "game \"caves\" version=\"1.2\"\n";
    for (int i = 0; i < 4; i++)
        (void)snprintf(text + strlen(text), sizeof text - strlen(text),
                       "package %s\ntype Room\n n: i32\nend\nobject Room_%d\n n=%d\nend\nroot room=Room_%d\n",
                       names[i], i + 1, 1000 + i, i + 1);
    return parse(text);
}

/* A bit for each of those packages that salvage keeps whole. */
static unsigned packages_kept(const uint8_t *bytes, size_t size, const cairn_load_options *reading) {
    const char *const names[] = {"metadata", "main", "cellar", "tower"};
    report[0] = '\0';
    cairn_image *image = cairn_image_salvage(context, bytes, size, reading, &reporting, &error);
    ASSERT_OK(image && cairn_image_check(image, NULL, &error));
    cr_assert_str_eq(cairn_image_get_info(image).game, "caves");
    unsigned kept = 0;
    for (unsigned i = 0; i < 4; i++) {
        cairn_buffer value;
        if (cairn_image_get(image, "room.n", &value, &(cairn_document_options){.package = names[i]}, NULL))
            kept |= (unsigned)(strtoul((const char *)value.data, NULL, 10) == 1000 + i) << i;
        cairn_buffer_free(&value);
    }
    cairn_image_destroy(image);
    return kept;
}

static void lose_each_section_of(cairn_save_options options) {
    const cairn_load_options reading = {.key = options.key};
    cairn_buffer file;
    ASSERT_OK(cairn_image_write_memory(four_packages(), &file, &options, &error));
    cr_assert_eq(packages_kept(file.data, file.size, &reading), 0xF);
    cr_assert_eq(packages_kept(file.data, file.size - 1, &reading), 0x7);
    ASSERT_REPORTED("L tower: ");
    unsigned ever_lost = 0;
    const size_t sections = 24 + (size_t)file.data[12] + 256 * (size_t)file.data[13];
    for (size_t at = sections; at < file.size; at += 11) {
        file.data[at] ^= 4;
        const unsigned lost = packages_kept(file.data, file.size, &reading) ^ 0xF;
        file.data[at] ^= 4;
        cr_assert_eq(lost & (lost - 1), 0, "byte %zu costs the packages %x", at, lost);
        ever_lost |= lost;
    }
    cr_assert_eq(ever_lost, 0xE, "the metadata is there twice, and every other package once");
    cairn_buffer_free(&file);
}

Test(salvage, damage_to_compressed_or_encrypted_text_or_json_costs_one_package) {
    for (cairn_format format = CAIRN_FORMAT_TEXT; format <= LAST_FORMAT; format += 2) {
        (void)lose_each_section_of;
#ifdef CAIRN_WITH_ZSTD
        lose_each_section_of((cairn_save_options){.format = format, .compression = 1});
#endif
#ifdef CAIRN_WITH_SODIUM
        static const uint8_t key[CAIRN_KEY_SIZE] = {7};
        lose_each_section_of((cairn_save_options){.format = format, .key = key});
#endif
    }
}

Test(salvage, damage_to_json_costs_the_package_that_it_is_in) {
#ifndef CAIRN_WITH_JANSSON
    cr_skip_test("this build has no JSON");
#endif
    const cairn_buffer file = written(four_packages(), CAIRN_FORMAT_JSON);
    const char *const values[] = {"1000", "1001", "1002", "1003"};
    for (unsigned i = 0; i < 4; i++) {
        char *value = strstr((char *)file.data, values[i]);
        *value = '{';
        cr_assert_eq(packages_kept(file.data, file.size, NULL), 0xFU ^ 1U << i, "%s", report);
        ASSERT_REPORTED(": the whole package, from line ");
        *value = '1';
    }
    cr_assert_eq(
        packages_kept(file.data, (size_t)(strstr((char *)file.data, "1003") - (char *)file.data), NULL), 0x7);
    file.data[0] = 'z';
    strstr((char *)file.data, "\"packages\"")[3] = '\1';
    cr_assert_eq(packages_kept(file.data, file.size, NULL), 0xF, "%s", report);
}

Test(salvage, cuts_and_flips_give_a_valid_file_or_an_error) {
    for (cairn_format format = CAIRN_FORMAT_TEXT; format <= LAST_FORMAT; format++) {
        const cairn_buffer bytes = written(parse(LEVEL("hp=7", "hp=30")), format);
        size_t salvaged = 0;
        for (size_t i = 0; i < 2 * bytes.size; i += format == CAIRN_FORMAT_BINARY ? 1 : 3 + 4 * format) {
            const uint8_t flip = i % 2 ? (uint8_t)(1U << i / 2 % 8) : 0;
            bytes.data[i / 2] ^= flip;
            cairn_image *image =
                cairn_image_salvage(context, bytes.data, flip ? bytes.size : i / 2, NULL, NULL, &error);
            bytes.data[i / 2] ^= flip;
            cr_assert_eq(!image, error.code != CAIRN_OK);
            ASSERT_OK(!image || cairn_image_check(image, NULL, &error));
            salvaged += image != NULL;
            cairn_image_destroy(image);
        }
        cr_assert_gt(salvaged, format == CAIRN_FORMAT_JSON ? 0 : bytes.size / 8);
    }
}
