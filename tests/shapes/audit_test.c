#include <stdio.h>

#include "shapes/harness.h"

SUITE(audit);

static char gaps[512];

static void list_gap(void *user, const cairn_gap *gap) {
    (void)user;
    const size_t used = strlen(gaps);
    (void)snprintf(gaps + used, sizeof gaps - used, "%s.%s+%zu:%zu%s ", gap->type,
                   gap->after ? gap->after : "", gap->offset, gap->bits, gap->may_be_padding ? "?" : "!");
}

typedef struct Forgetful {
    int32_t first;
    int32_t hp;
    int32_t mana;
    int32_t gold;
    int8_t level;
    int8_t luck;
    int32_t cache;
    int32_t last;
} Forgetful;

CAIRN_TYPE(Forgetful)
    CAIRN_PROP(hp)
    CAIRN_PROP(gold)
    CAIRN_PROP(level)
    CAIRN_SKIP(cache)
CAIRN_END

Test(audit, it_names_forgotten_members_and_admits_where_one_could_hide) {
    ASSERT_FAILS(cairn_audit(context, CAIRN_TYPE_OF(Forgetful), list_gap, NULL, &error),
                 CAIRN_ERROR_DESCRIPTION, "Forgetful has 4 bytes at offset 8, after hp");
    cr_assert_str_eq(gaps,
                     "Forgetful.+0:32! Forgetful.hp+8:32! Forgetful.level+17:24? Forgetful.cache+24:32! ");
}

typedef struct Switches {
    unsigned on : 1;
    unsigned forgotten : 2;
    unsigned cached : 1;
    unsigned level : 6;
} Switches;

CAIRN_TYPE(Switches)
    CAIRN_BITS(on)
    CAIRN_SKIP_BITS(cached)
    CAIRN_BITS(level)
CAIRN_END

Test(audit, it_sees_single_bits) {
    ASSERT_FAILS(cairn_audit(context, CAIRN_TYPE_OF(Switches), list_gap, NULL, &error),
                 CAIRN_ERROR_DESCRIPTION, "Switches has 2 bits at offset 0, after on");
    cr_assert_str_eq(gaps, "Switches.on+0:2! Switches.level+1:22? ");
}

typedef struct Outer {
    Switches embedded[2];
    Forgetful *pointed_at;
} Outer;

CAIRN_TYPE(Outer)
    CAIRN_ARRAY(embedded, CAIRN_OF_STRUCT(Switches))
    CAIRN_REF(pointed_at, Forgetful)
CAIRN_END

Test(audit, it_reports_each_type_that_is_mentioned_once) {
    ASSERT_FAILS(cairn_audit(context, CAIRN_TYPE_OF(Outer), list_gap, NULL, &error), CAIRN_ERROR_DESCRIPTION,
                 "after on; Forgetful has");
    cr_assert_null(strstr(gaps, "Outer"));
    cr_assert_null(strstr(strstr(gaps, "Switches.on") + 1, "Switches.on"));
}

typedef struct Padded {
    char tag;
    struct {
        char initial;
        double weight;
    } nested;
    char before_count;
    int32_t count;
    int *items;
    union {
        char text[5];
        int32_t number;
    } as;
    char after_union;
    _Alignas(32) char aligned;
    int16_t tail[];
} Padded;

CAIRN_TYPE(Padded)
    CAIRN_PROP(tag)
    CAIRN_PROP(nested.initial)
    CAIRN_PROP(nested.weight)
    CAIRN_PROP(before_count)
    CAIRN_LIST(items, count, CAIRN_OF_VALUE)
    CAIRN_PROP(as.text, .tag = CAIRN_IS(tag, 't'))
    CAIRN_PROP(as.number, .tag = CAIRN_IS(tag, 'n'))
    CAIRN_PROP(after_union)
    CAIRN_PROP(aligned)
    CAIRN_TRAILING(tail, CAIRN_MEMBER(count), CAIRN_OF_VALUE)
CAIRN_END

Test(audit, padding_is_no_failure) {
    ASSERT_OK(cairn_audit(context, CAIRN_TYPE_OF(Padded), list_gap, NULL, &error));
    cr_assert_not_null(strstr(gaps, "Padded.tag+1:"));
}
