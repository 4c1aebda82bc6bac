/* What a save mends and what it refuses, one fault at a time. */
#include <pthread.h>
#include <stb_ds.h>
#include <stdlib.h>

#include "formats.h"

static cairn_context *context;

static void start(void) {
    context = cairn_context_create(NULL);
}

static void finish(void) {
    cairn_context_destroy(context);
}

TestSuite(faults, .init = start, .fini = finish, .timeout = TEST_TIMEOUT);

typedef struct Node {
    int value;
} Node;

typedef struct Spot {
    int8_t x;
    int32_t y;
} Spot;

typedef struct Tag {
    char text[8];
} Tag;

typedef struct Book {
    Node *first;
    struct {
        Node *key;
        Node *value;
    } * links;
    struct {
        Spot key;
        int value;
    } * spots;
    struct {
        Tag key;
        int value;
    } * tags;
    struct {
        char *key;
        int value;
    } * words;
    Node **party; /* ends with a NULL */
    Node *rival;
    union {
        char *taunt;
        int boredom;
    } mood;
    int *scores;
    size_t score_count;
    cairn_value notes;
} Book;

static size_t party_size(const cairn_scope *scope) {
    Node *const *party = ((const Book *)scope->owner)->party;
    size_t count = 0;
    while (party && party[count++]) {
    }
    return count;
}

static bool has_rival(const cairn_scope *scope) {
    return ((const Book *)scope->owner)->rival != NULL;
}

// clang-format off
CAIRN_TYPE(Node) CAIRN_PROP(value) CAIRN_END
CAIRN_TYPE(Spot) CAIRN_PROP(x) CAIRN_PROP(y) CAIRN_END
CAIRN_TYPE(Tag) CAIRN_PROP(text) CAIRN_END
// clang-format on

CAIRN_TYPE(Book)
    CAIRN_REF(first, Node)
    CAIRN_STB_MAP(links, CAIRN_OF_WEAK(Node), CAIRN_OF_REF(Node))
    CAIRN_STB_MAP(spots, CAIRN_OF_STRUCT(Spot), CAIRN_OF_VALUE)
    CAIRN_STB_MAP(tags, CAIRN_OF_STRUCT(Tag), CAIRN_OF_VALUE)
    CAIRN_STB_STRING_MAP(words, CAIRN_OF_VALUE)
    CAIRN_FIELD(party, CAIRN_OF_LIST(CAIRN_COMPUTED(party_size), CAIRN_OF_WEAK(Node)))
    CAIRN_WEAK(rival, Node)
    CAIRN_PROP(mood.taunt, .when = has_rival)
    CAIRN_LIST(scores, score_count, CAIRN_OF_VALUE, .capacity = CAIRN_CONSTANT(2))
    CAIRN_DYNAMIC(notes)
CAIRN_END

static Book book, copy;
static Node nodes[4] = {{1}, {2}, {3}, {4}};

#define BOOK CAIRN_NAMED_IN_PLACE("book", Book, book)
#define COPY CAIRN_NAMED_IN_PLACE("book", Book, copy)

static bool round_trip(const cairn_save_options *options) {
    ASSERT_OK(cairn_free(context, COPY, &error));
    return save_then_load(context, BOOK, COPY, options);
}

Test(faults, an_entry_goes_with_its_key_and_so_does_what_only_it_held) {
    Node *keys[] = {&nodes[1], &nodes[2], &nodes[0], NULL};
    book.first = &nodes[0];
    hmput(book.links, keys[0], &nodes[2]);
    hmput(book.links, keys[1], &nodes[3]);
    hmput(book.links, keys[2], &nodes[0]);
    hmput(book.links, keys[3], NULL);
    for (size_t i = 0; i < format_count; i++) {
        ASSERT_OK(round_trip(&formats[i]));
        cr_assert(hmlen(copy.links) == 2 && hmget(copy.links, copy.first) == copy.first &&
                  !copy.links[1].key);
    }
    cr_assert_eq(hmlen(book.links), 4);
    ASSERT_OK(cairn_free(context, COPY, &error));
    hmfree(book.links);
}

static bool keeps_all_but(void *user, cairn_type type, const char *property) {
    (void)type;
    return strcmp(property, user) != 0;
}

Test(faults, keys_that_differ_only_in_what_is_not_saved_are_refused) {
    Spot spots[2];
    Tag tags[2] = {{"a\0b"}, {"a\0c"}};
    memset(spots, 0, sizeof spots);
    spots[1].y = 1;
    hmput(book.spots, spots[0], 1);
    hmput(book.spots, spots[1], 2);
    const cairn_save_options without_y = {.keep_property = keeps_all_but, .user = (char[]){"y"}};
    ASSERT_FAILS(round_trip(&without_y), CAIRN_ERROR_RANGE,
                 "book.spots[1]: what is saved of its key is the same as for entry 0");
    ASSERT_OK(round_trip(formats));
    hmput(book.tags, tags[0], 1);
    hmput(book.tags, tags[1], 2);
    ASSERT_FAILS(round_trip(formats), CAIRN_ERROR_RANGE, "book.tags[1]");
    hmfree(book.spots);
    hmfree(book.tags);
}

Test(faults, a_key_that_was_overwritten_is_refused) {
    static char words[][4] = {"one", "two"};
    shput(book.words, words[0], 1);
    shput(book.words, words[1], 2);
    memcpy(words[1], words[0], sizeof words[0]);
    ASSERT_FAILS(round_trip(formats), CAIRN_ERROR_RANGE, "book.words[1]");
    book.words[1].key = NULL;
    ASSERT_FAILS(round_trip(formats), CAIRN_ERROR_RANGE, "key cannot be NULL");
    shfree(book.words);
}

Test(faults, an_arm_goes_with_the_pointer_that_chose_it) {
    book = (Book){.rival = &nodes[0], .mood.taunt = (char[]){"coward"}};
    ASSERT_OK(round_trip(formats));
    cr_assert(!copy.rival && !copy.mood.taunt);
    book.first = book.rival;
    ASSERT_OK(round_trip(formats));
    cr_assert_str_eq(copy.mood.taunt, "coward");
    ASSERT_OK(cairn_free(context, COPY, &error));
}

Test(faults, a_length_that_a_load_would_not_accept_is_refused) {
    book = (Book){.first = &nodes[0], .party = (Node *[]){&nodes[1], &nodes[0], NULL}};
    ASSERT_FAILS(round_trip(formats), CAIRN_ERROR_POINTER,
                 "book.party[0]: its target is not saved, and without that the length of Book.party");
    book = (Book){.scores = (int[]){1, 2, 3}, .score_count = 3};
    ASSERT_FAILS(round_trip(formats), CAIRN_ERROR_RANGE, "3 elements where its capacity says 2");
}

Test(faults, a_file_over_a_limit_does_not_replace_the_old_one) {
    static char text[3000];
    const cairn_limits limits[] = {{.input_bytes = 2900}, {.memory_bytes = 2900}};
    memset(text, 'a', sizeof text - 1);
    book.notes = cairn_string_value(text);
    write_file(temp_path("save"), "old", 3);
    for (size_t i = 0; i < 2 * format_count; i++) {
        cairn_context *tight = cairn_context_create(&(cairn_context_options){.limits = limits[i % 2]});
        ASSERT_FAILS(cairn_save_file(tight, temp_path("save"), BOOK, &formats[i / 2], &error),
                     CAIRN_ERROR_LIMIT, "2900");
        cairn_context_destroy(tight);
    }
    cr_assert_eq(run(NULL, "cd %s && test \"$(cat *)\" = old", temp_path(".")), 0);
}

Test(faults, the_memory_that_a_save_asks_for_is_close_to_what_its_load_takes) {
    static char text[100000];
    memset(text, 'a', sizeof text - 1);
    book.notes = cairn_string_value(text);
    cairn_context *tight =
        cairn_context_create(&(cairn_context_options){.limits.memory_bytes = sizeof text + 100});
    ASSERT_OK(save_then_load(tight, BOOK, COPY, formats));
    ASSERT_OK(cairn_free(tight, COPY, &error));
    cairn_context_destroy(tight);
}

Test(faults, any_allocation_may_fail_while_a_save_is_mended) {
    Node *dead = &nodes[1];
    book = (Book){.rival = dead, .mood.taunt = (char[]){"coward"}};
    hmput(book.links, dead, &nodes[2]);
    for (size_t step = 1, done = 0; !done; step++) {
        counting_heap heap = {0};
        cairn_context *failing =
            cairn_context_create(&(cairn_context_options){.allocator = counting_allocator(&heap)});
        cairn_buffer saved;
        heap.fail_at = heap.calls + step;
        const bool is_saved = cairn_save_memory(failing, &saved, BOOK, formats, &error);
        done = heap.calls < heap.fail_at;
        cr_assert(is_saved || error.code == CAIRN_ERROR_MEMORY, "%s", error.message);
        ASSERT_OK(!is_saved || cairn_load_memory(context, saved.data, saved.size, COPY, NULL, &error));
        cr_assert(!hmlen(copy.links) && !copy.mood.taunt);
        ASSERT_OK(cairn_free(context, COPY, &error));
        cairn_buffer_free(&saved);
        cairn_context_destroy(failing);
        cr_assert_eq(heap.live, 0);
    }
    hmfree(book.links);
}

static int frames[4];

static bool frame_to_index(void *user, const void *member, cairn_plain *plain, cairn_error *refusal) {
    (void)user;
    (void)refusal;
    plain->integer = *(int *const *)member - frames;
    return true;
}

static bool index_to_frame(void *user, void *member, const cairn_plain *plain, cairn_error *refusal) {
    (void)user;
    (void)refusal;
    *(int **)member = &frames[plain->integer];
    return true;
}

static const cairn_codec by_index = {
    .kind = CAIRN_PLAIN_INTEGER, .size = sizeof(int *), .encode = frame_to_index, .decode = index_to_frame};

typedef struct Film {
    int *shown[3];
    int *stills[1][2];
} Film;

CAIRN_TYPE(Film)
    CAIRN_ARRAY(shown, CAIRN_OF_CODEC(&by_index))
    CAIRN_TILES(stills, CAIRN_OF_CODEC(&by_index))
CAIRN_END

static int warning_count;

static void count_warning(void *user, const cairn_error *warning) {
    warning_count++;
    *(cairn_error *)user = *warning;
}

Test(faults, a_codec_that_makes_zero_of_something_gets_one_warning) {
    cairn_error warning;
    cairn_context *watched =
        cairn_context_create(&(cairn_context_options){.warn = count_warning, .user = &warning});
    Film film = {.shown = {&frames[1]}};
    ASSERT_OK(cairn_save_file(watched, temp_path("film"), CAIRN_IN_PLACE(Film, film), NULL, &error));
    cr_assert_eq(warning_count, 0);
    film.shown[1] = film.shown[2] = frames;
    ASSERT_OK(cairn_save_file(watched, temp_path("film"), CAIRN_IN_PLACE(Film, film), NULL, &error));
    cr_assert(warning_count == 1 && strstr(warning.message, "Film.shown: its codec gives 0"), "%s",
              warning.message);
    film = (Film){.stills = {{frames}}};
    ASSERT_OK(cairn_save_file(watched, temp_path("film"), CAIRN_IN_PLACE(Film, film), NULL, &error));
    cr_assert(warning_count == 2 && strstr(warning.message, "Film.stills"), "%s", warning.message);
    cairn_context_destroy(watched);
}

#ifdef CAIRN_WITH_JANSSON
typedef struct Nest {
    struct Nest *inner;
    size_t count;
} Nest;

CAIRN_TYPE(Nest)
    CAIRN_LIST(inner, count, CAIRN_OF_STRUCT(Nest))
CAIRN_END

static void *save_deeply(void *is_saved) {
    static Nest nests[1100];
    cairn_context *deep = cairn_context_create(&(cairn_context_options){.limits.depth = 3000});
    for (size_t i = 1; i < sizeof nests / sizeof *nests; i++)
        nests[i - 1] = (Nest){&nests[i], 1};
    *(bool *)is_saved = cairn_save_file(deep, temp_path("deep"), CAIRN_NAMED_IN_PLACE("nest", Nest, nests[0]),
                                        &(cairn_save_options){.format = CAIRN_FORMAT_JSON}, &error);
    cairn_context_destroy(deep);
    return NULL;
}

Test(faults, json_that_is_too_deep_for_its_parser_is_refused) {
    /* A sanitizer's frames are too large for this depth on the usual stack. */
    pthread_attr_t roomy;
    pthread_t thread;
    bool is_saved = true;
    cr_assert(!pthread_attr_init(&roomy) && !pthread_attr_setstacksize(&roomy, (size_t)64 << 20));
    cr_assert(!pthread_create(&thread, &roomy, save_deeply, &is_saved) && !pthread_join(thread, NULL));
    (void)pthread_attr_destroy(&roomy);
    ASSERT_FAILS(is_saved, CAIRN_ERROR_LIMIT, "could not be loaded");
}
#endif
