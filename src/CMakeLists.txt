file(GLOB_RECURSE sources CONFIGURE_DEPENDS base/*.c reflect/*.c package/*.c storage/*.c)

add_library(cairn STATIC ${sources})
add_library(cairn::cairn ALIAS cairn)
cairn_strict(cairn)
target_include_directories(cairn PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" PRIVATE .)
target_include_directories(cairn SYSTEM PRIVATE "${CAIRN_XXHASH_INCLUDE_DIR}" "${CAIRN_STB_INCLUDE_DIR}")
target_link_libraries(cairn PRIVATE Threads::Threads $<TARGET_NAME_IF_EXISTS:cairn_zstd>
    $<TARGET_NAME_IF_EXISTS:cairn_sodium> $<TARGET_NAME_IF_EXISTS:cairn_jansson>)

cairn_add_subdirectories(.)
