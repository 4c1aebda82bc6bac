# clang-format on all code
need_packages clang-format git
list_sources | xargs -0 clang-format --dry-run --Werror
