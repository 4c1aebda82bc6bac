/* Numbers come back bit for bit, in the fewest digits, whatever the locale. */
#include <float.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/number.h"
#include "text/fixture.h"

TEXT_SUITE(numbers);

typedef struct Numbers {
    double wide[256];
    float narrow[256];
    double far;
    float odd;
    int64_t least;
    uint64_t most;
} Numbers;

static void set_defaults(void *object) {
    Numbers *numbers = object;
    numbers->far = -INFINITY;
    numbers->narrow[0] = -0.0F;
    memcpy(&numbers->odd, &(uint32_t){0xFFC00123}, sizeof numbers->odd);
}

CAIRN_TYPE(Numbers, .init = set_defaults)
    CAIRN_ARRAY(wide, CAIRN_OF_VALUE)
    CAIRN_ARRAY(narrow, CAIRN_OF_VALUE)
    CAIRN_PROP(far)
    CAIRN_PROP(odd)
    CAIRN_PROP(least)
    CAIRN_PROP(most)
CAIRN_END

static void fill(Numbers *numbers, uint64_t *seed) {
    static const double wide[] = {-0.0, 0.1, DBL_MAX, DBL_MIN, DBL_TRUE_MIN, INFINITY, -INFINITY, NAN, 1e23};
    static const float narrow[] = {0.0F, 0.1F, FLT_MAX, FLT_MIN, FLT_TRUE_MIN, INFINITY, -NAN, 16777216.0F};
    memset(numbers, 0, sizeof *numbers);
    set_defaults(numbers);
    for (size_t i = 0; i < 256; i++) {
        const uint64_t bits = next_random(seed) | (i % 16 ? 0 : 0x7FF000007F800000);
        memcpy(&numbers->wide[i], &bits, sizeof(double));
        memcpy(&numbers->narrow[i], &(uint32_t){(uint32_t)bits}, sizeof(float));
    }
    memcpy(numbers->wide, wide, sizeof wide);
    memcpy(numbers->narrow, narrow, sizeof narrow);
    numbers->least = INT64_MIN;
    numbers->most = UINT64_MAX;
}

static void assert_loads_as(cairn_buffer saved, const Numbers *expected) {
    Numbers numbers;
    memset(&numbers, 0, sizeof numbers);
    ASSERT_OK(
        cairn_load_memory(cairn, saved.data, saved.size, CAIRN_IN_PLACE(Numbers, numbers), NULL, &error));
    cr_assert_eq(memcmp((const uint8_t *)&numbers, (const uint8_t *)expected, sizeof numbers), 0);
}

Test(numbers, edge_and_random_values_come_back_bit_for_bit) {
    uint64_t seed = 3;
    for (int round = 0; round < 20; round++) {
        Numbers numbers;
        fill(&numbers, &seed);
        const cairn_buffer saved = saved_as_text(CAIRN_IN_PLACE(Numbers, numbers), CAIRN_CHUNKS_RAW);
        ASSERT_HAS((const char *)saved.data, "far: f64 = -inf\n  odd: f32 = -nan(0x400123)\n");
        assert_loads_as(saved, &numbers);
    }
}

Test(numbers, the_locale_changes_nothing) {
    static const char *const locales[] = {"de_DE", "tr_TR"};
    Numbers numbers;
    fill(&numbers, &(uint64_t){4});
    const cairn_buffer expected = saved_as_text(CAIRN_IN_PLACE(Numbers, numbers), CAIRN_CHUNKS_RAW);
    cr_assert_eq(setenv("LOCPATH", temp_path(""), 1), 0);
    for (size_t i = 0; i < 2; i++) {
        /* The one-byte character set is quick to build, and is where the capital of i is not I. */
        if (run(NULL, "localedef -i %s -f ISO-8859-9 '%s'", locales[i], temp_path(locales[i])) != 0)
            cr_skip_test("localedef cannot build %s", locales[i]);
        cr_assert_not_null(setlocale(LC_ALL, locales[i]));
        cr_assert_str_eq(localeconv()->decimal_point, ",");
        const cairn_buffer saved = saved_as_text(CAIRN_IN_PLACE(Numbers, numbers), CAIRN_CHUNKS_RAW);
        ASSERT_SAME_BYTES(saved, expected);
        assert_loads_as(saved, &numbers);
        ASSERT_HAS(tidied("OBJECT A type=CAVE\n WIDTH=2\nEND\nobject B type=Beast\n speed=INF\nend\n"),
                   "speed=inf");
    }
    (void)setlocale(LC_ALL, "C");
}

static const char *spelled(double value, char text[CRN_NUMBER_ROOM]) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    *crn_store_f64((uint8_t *)text, bits) = '\0';
    return text;
}

Test(numbers, floats_are_spelled_plainly_unless_they_are_extreme) {
    static const struct {
        double value;
        const char *text;
    } cases[] = {{1, "1.0"},
                 {-0.0, "-0.0"},
                 {0.05, "0.05"},
                 {1200, "1200.0"},
                 {1e-5, "0.00001"},
                 {1.5e-7, "1.5e-7"},
                 {1e16, "1e16"},
                 {1e23, "1e23"},
                 {0.1 + 0.2, "0.30000000000000004"},
                 {DBL_MAX, "1.7976931348623157e308"}};
    char text[CRN_NUMBER_ROOM];
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        cr_assert_str_eq(spelled(cases[i].value, text), cases[i].text);
}

static int significant_digits(const char *text) {
    int count = 0;
    int seen = 0;
    for (text += strspn(text, "-0."); *text && *text != 'e'; text++) {
        seen += *text != '.';
        count = *text > '0' ? seen : count;
    }
    return count;
}

Test(numbers, no_shorter_spelling_reads_back) {
    uint64_t seed = 5;
    for (int i = 0; i < 5000; i++) {
        const int range = i % 2 ? 2000 : 120;
        const double value = ldexp((double)(next_random(&seed) >> 11),
                                   (int)(next_random(&seed) % (uint64_t)range) - range / 2 - 53);
        char text[CRN_NUMBER_ROOM];
        char shorter[CRN_NUMBER_ROOM];
        (void)snprintf(shorter, sizeof shorter, "%.*e", significant_digits(spelled(value, text)) - 2, value);
        if (strtod(text, NULL) != value || strtod(shorter, NULL) == value)
            cr_assert_fail("%s, not %s", text, shorter);
    }
}

Test(numbers, decimals_round_as_the_c_library_rounds_them) {
    uint64_t seed = 6;
    for (int i = 0; i < 5000; i++) {
        char text[1000];
        const int count = 1 + (int)(next_random(&seed) % (i % 50 ? 22 : 900));
        for (int k = 0; k < count; k++)
            text[k] = (char)('0' + next_random(&seed) % 10);
        const int range = i % 2 ? 700 : 30;
        (void)snprintf(text + count, 16, "e%d",
                       (int)(next_random(&seed) % (uint64_t)range) - range / 2 - count);
        const union {
            double value;
            uint64_t bits;
        } wide = {strtod(text, NULL)};
        const union {
            float value;
            uint32_t bits;
        } narrow = {strtof(text, NULL)};
        uint64_t wide_bits;
        uint32_t narrow_bits;
        const bool wide_fits = crn_parse_f64(crn_span_of(text), &wide_bits) == CRN_NUMBER_OK;
        const bool narrow_fits = crn_parse_f32(crn_span_of(text), &narrow_bits) == CRN_NUMBER_OK;
        if ((wide_fits ? wide_bits != wide.bits : !isinf(wide.value)) ||
            (narrow_fits ? narrow_bits != narrow.bits : !isinf(narrow.value)))
            cr_assert_fail("%s", text);
    }
}

Test(numbers, a_tie_goes_to_the_even_float_unless_a_later_digit_breaks_it) {
    uint32_t bits;
    cr_assert(crn_parse_f32(crn_span_of("16777217"), &bits) == CRN_NUMBER_OK && bits == 0x4B800000);
    cr_assert(crn_parse_f32(crn_span_of("16777219"), &bits) == CRN_NUMBER_OK && bits == 0x4B800002);
    cr_assert(crn_parse_f32(crn_span_of("16777217.00000000000000000000001"), &bits) == CRN_NUMBER_OK &&
              bits == 0x4B800001);
}

Test(numbers, integers_stop_at_the_limits_of_their_width) {
    static const char *const limits[][3] = {{"i8", "-128", "-129"},
                                            {"i8", "127", "128"},
                                            {"u8", "255", "256"},
                                            {"u8", "0", "-1"},
                                            {"i16", "32767", "32768"},
                                            {"u16", "65535", "65536"},
                                            {"i32", "-2147483648", "-2147483649"},
                                            {"u32", "4294967295", "4294967296"},
                                            {"i64", "9223372036854775807", "9223372036854775808"},
                                            {"i64", "-9223372036854775808", "-9223372036854775809"},
                                            {"u64", "18446744073709551615", "18446744073709551616"}};
    for (size_t i = 0; i < sizeof limits / sizeof *limits; i++) {
        const char *text = replaced("type T\n n: KIND\nend\nobject T_1\n n=VALUE\nend\n# the last line\n",
                                    "KIND", limits[i][0]);
        ASSERT_HAS(tidied(replaced(text, "VALUE", limits[i][1])),
                   replaced("n=VALUE\n", "VALUE", limits[i][1]));
        ASSERT_FAILS(reads(replaced(text, "VALUE", limits[i][2])), CAIRN_ERROR_RANGE, "out of range");
    }
}
