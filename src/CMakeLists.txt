file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.c)
list(FILTER sources EXCLUDE REGEX "^lua/")
if(NOT CAIRN_WITH_DOCUMENT)
    list(FILTER sources EXCLUDE REGEX "^document/")
endif()
if(NOT CAIRN_WITH_TEXT)
    list(FILTER sources EXCLUDE REGEX "^package/text/")
    list(APPEND sources package/text/left_out.c)
endif()

# base/ comes last, so that in a unity build the macros of the system's headers reach as little code as possible.
set(base_sources ${sources})
list(FILTER base_sources INCLUDE REGEX "^base/")
list(REMOVE_ITEM sources ${base_sources})
list(APPEND sources ${base_sources})

# These files hold the loops that run for each object, value or byte. All others are optimised for size.
set(hot_code
    "base/(address_set|buffer|hash_avx2|inlines|map|memory|printable|sort|wire)"
    "reflect/types/(access|identity)"
    "reflect/walk/(regions|visit|walk)"
    "reflect/memory/(baseline|made|make|release)"
    "package/image/(name_draft|planes)"
    "package/text/(parse_chunk|parse_printed|print_chunk|print_value|scan)"
    "package/live/(capture|columns|numbering|remember|restore_records)"
    "package/live/(encode|decode)_(grid|leaves|smart)"
    "package/live/(decode|decode_elements|decode_owners|encode_names|encode_struct)"
    "package/live/(encode|decode)_sequence"
    "reflect/memory/(lengths|make_managed|make_sequence)"
    "history/digest.*")
if(CAIRN_WITH_TEXT)
    # Text and JSON spell every number, and hash a file piece by piece.
    list(APPEND hot_code "base/(hash|number|text)" "package/image/values" "package/text/print(er|_file)")
endif()
set(cold_sources ${sources})
foreach(pattern IN LISTS hot_code)
    list(FILTER cold_sources EXCLUDE REGEX "^${pattern}\\.c$")
endforeach()
# A file with options of its own would be left out of a unity build.
if(NOT MSVC AND NOT CMAKE_UNITY_BUILD)
    set(for_size -Os)
    if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 12)
        # A function with a frame pointer and one way out has a shorter unwind record, by more than its code grows.
        set(for_size -Oz -fno-omit-frame-pointer -fno-optimize-sibling-calls -fno-shrink-wrap
            -fno-move-loop-invariants -fno-tree-dominator-opts -fno-caller-saves)
    endif()
    set_source_files_properties(${cold_sources} PROPERTIES
        COMPILE_OPTIONS "$<$<CONFIG:Release,RelWithDebInfo>:${for_size}>")
endif()

# gcc for x86 copies and clears structs with string instructions, which are slower to start than a call of memcpy.
# That shows in a small save or load, so it is turned off in the files that each one runs through.
set(code_of_each_call
    "base/(address_set|file|inlines)"
    "reflect/(types/(containers|context|roots)|walk/walk|memory/allocation_log)"
    "package/(save|load|encoding|image/(container|grid|image|package|writer))"
    "package/live/(adaptations|capture|census|commit|decode_grid|encode_names|restore|restore_roots|review)")
if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$" AND NOT CMAKE_UNITY_BUILD)
    list(JOIN code_of_each_call "|" pattern)
    set(called_sources ${sources})
    list(FILTER called_sources INCLUDE REGEX "^(${pattern})\\.c$")
    set_property(SOURCE ${called_sources} APPEND PROPERTY COMPILE_OPTIONS
        "$<$<CONFIG:Release,RelWithDebInfo>:-mstringop-strategy=libcall>")
endif()

# A binary save hashes each byte twice: in its block, and in its section.
if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND NOT CMAKE_UNITY_BUILD)
    set_source_files_properties(base/hash_avx2.c PROPERTIES
        COMPILE_OPTIONS "$<$<CONFIG:Release,RelWithDebInfo>:-funroll-loops>")
endif()

function(cairn_library target)
    list(TRANSFORM CAIRN_LINKED_LIBRARIES PREPEND cairn_ OUTPUT_VARIABLE libraries)
    cairn_strict(${target})
    target_compile_features(${target} PUBLIC c_std_11)
    target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
        PRIVATE "${PROJECT_SOURCE_DIR}/src")
    target_include_directories(${target} SYSTEM PRIVATE "${CAIRN_XXHASH_INCLUDE_DIR}" "${CAIRN_STB_INCLUDE_DIR}")
    target_link_libraries(${target} PRIVATE Threads::Threads ${libraries})
    target_compile_definitions(${target} PUBLIC $<$<NOT:$<BOOL:${CAIRN_WITH_TEXT}>>:CAIRN_WITHOUT_TEXT>)
    # So that a game's linker can drop each function that it does not reach.
    target_compile_options(${target} PRIVATE "$<IF:$<BOOL:${MSVC}>,/Gy,-ffunction-sections;-fdata-sections>")
    # gcc would pad the targets of jumps, give each function's rare branches an unwind record of their own, and
    # copy functions into their callers unasked.
    target_compile_options(${target} PRIVATE "$<$<C_COMPILER_ID:GNU>:-fno-align-jumps;-fno-reorder-blocks-and-partition;-fno-inline-functions;-fno-partial-inlining>")
    # The macros of describe.h need a preprocessor that follows the standard.
    target_compile_options(${target} PUBLIC "$<$<COMPILE_LANG_AND_ID:C,MSVC>:/Zc:preprocessor>")
    if(CMAKE_UNITY_BUILD)
        cairn_as_one_unit(${target})
    endif()
endfunction()

add_library(cairn STATIC ${sources})
add_library(cairn::cairn ALIAS cairn)
cairn_library(cairn)

if(CAIRN_BUILD_SHARED)
    if(WIN32)
        # Exports are marked in the object files there, and the static library must not have them.
        add_library(cairn_shared SHARED ${sources})
        target_compile_definitions(cairn_shared PRIVATE CAIRN_BUILDING_SHARED)
    else()
        set_target_properties(cairn PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
        add_library(cairn_shared SHARED $<TARGET_OBJECTS:cairn>)
        add_dependencies(cairn_shared cairn)
    endif()
    add_library(cairn::shared ALIAS cairn_shared)
    cairn_library(cairn_shared)
    set_target_properties(cairn_shared PROPERTIES OUTPUT_NAME cairn EXPORT_NAME shared
        VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
    if(MSVC)
        # Otherwise the import library and the static one would both be cairn.lib.
        set_target_properties(cairn_shared PROPERTIES ARCHIVE_OUTPUT_NAME cairn_import)
    endif()
endif()

cairn_add_subdirectories(.)
