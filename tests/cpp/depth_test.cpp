// Long chains of owners, on a stack that a recursive destructor would overflow at once.
#include <vector>

#include "harness.hpp"

#ifdef _WIN32
#include <windows.h>
#else
#include <pthread.h>
#endif

namespace {

template <void (*Work)()> void on_small_stack() {
    [[maybe_unused]] const size_t size = size_t{256} * 1024;
#if defined(__EMSCRIPTEN__)
    Work(); // it has no threads, and its own stack is smaller still
#elif defined(_WIN32)
    struct Start {
        static DWORD WINAPI run(void *) {
            Work();
            return 0;
        }
    };
    const HANDLE thread =
        CreateThread(nullptr, size, Start::run, nullptr, STACK_SIZE_PARAM_IS_A_RESERVATION, nullptr);
    CHECK(thread && WaitForSingleObject(thread, INFINITE) == WAIT_OBJECT_0 && CloseHandle(thread));
#else
    const auto run = [](void *) -> void * {
        Work();
        return nullptr;
    };
    pthread_attr_t attributes;
    pthread_t thread;
    CHECK(pthread_attr_init(&attributes) == 0 && pthread_attr_setstacksize(&attributes, size) == 0);
    CHECK(pthread_create(&thread, &attributes, run, nullptr) == 0 && pthread_join(thread, nullptr) == 0);
    pthread_attr_destroy(&attributes);
#endif
}

struct Link {
    Counted counted;
    std::unique_ptr<Link> next;
};
CAIRN_CLASS(Link, next)

void use_a_million_links() {
    const long length = 1000000;
    Link head;
    for (Link *last = &head; Counted::alive <= length; last = last->next.get())
        last->next = std::make_unique<Link>();
    const cairn::context cairn;
    const std::string saved = saved_as(CAIRN_FORMAT_BINARY, cairn, head);
    const long alive = Counted::alive;

    cairn_load_options refusing{};
    refusing.validate = [](void *, cairn_error *error) { return cairn_refuse(error, "no"); };
    CHECK_FAILS(cairn.load_memory(saved, head, refusing), CAIRN_ERROR_REFUSED, "no");
    CHECK(Counted::alive == alive);

    CHECK_OK(cairn.load_memory(saved, head));
    long found = 0;
    for (const Link *link = head.next.get(); link; link = link->next.get())
        found++;
    CHECK(found == length && Counted::alive == alive);

    const Link empty;
    CHECK_OK(cairn.clone(empty, head));
    CHECK(!head.next);
}

TEST(a_chain_of_a_million_sole_owners_needs_no_stack) {
    on_small_stack<use_a_million_links>();
}

struct Step {
    Counted counted;
    std::shared_ptr<Step> earlier;
};
struct Trail {
    std::vector<std::shared_ptr<Step>> steps;
};
CAIRN_CLASS(Step, earlier)
CAIRN_CLASS(Trail, steps)

// Every step is near the root, and yet the last owner to go would take them all with it.
void use_shared_steps() {
    for (const bool holds_all : {true, false}) {
        Trail trail;
        for (int i = 0; i < 20000; i++) {
            const auto earlier = i ? trail.steps.back() : nullptr;
            if (!holds_all)
                trail.steps.clear();
            trail.steps.emplace_back(std::make_shared<Step>())->earlier = earlier;
        }
        const cairn::context cairn;
        CHECK_OK(cairn.clone(trail, trail));
        const Trail empty;
        CHECK_OK(cairn.clone(empty, trail));
    }
}

TEST(a_chain_of_shared_owners_needs_no_stack) {
    on_small_stack<use_shared_steps>();
}

} // namespace
