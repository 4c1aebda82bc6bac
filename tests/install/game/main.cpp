#include <iostream>
#include <memory>

#include "game.h"

int main() {
    Hero dog{"Rex", 0, nullptr};
    Hero hero{"Ada", 42, &dog};
    dog.companion = &hero;

    const std::unique_ptr<cairn_context, void (*)(cairn_context *)> cairn(cairn_context_create(nullptr),
                                                                          cairn_context_destroy);
    cairn_save_options options{};
    options.format = CAIRN_FORMAT_BINARY;
    cairn_error error;
    Hero *loaded = nullptr;
    if (!cairn_save_file(cairn.get(), "hero_cpp.cairn", CAIRN_IN_PLACE(Hero, hero), &options, &error) ||
        !cairn_load_file(cairn.get(), "hero_cpp.cairn", CAIRN_ROOT(Hero, loaded), nullptr, &error)) {
        std::cerr << error.message << '\n';
        return 1;
    }
    const bool same = loaded->gold == 42 && loaded->companion->companion == loaded;
    cairn_free(cairn.get(), CAIRN_ROOT(Hero, loaded), nullptr);
    return same ? 0 : 1;
}
