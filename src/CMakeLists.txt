file(GLOB_RECURSE sources CONFIGURE_DEPENDS base/*.c reflect/*.c package/*.c document/*.c storage/*.c)
list(TRANSFORM CAIRN_LINKED_LIBRARIES PREPEND cairn_ OUTPUT_VARIABLE libraries)

function(cairn_library target)
    cairn_strict(${target})
    target_compile_features(${target} PUBLIC c_std_11)
    target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" PRIVATE .)
    target_include_directories(${target} SYSTEM PRIVATE "${CAIRN_XXHASH_INCLUDE_DIR}" "${CAIRN_STB_INCLUDE_DIR}")
    target_link_libraries(${target} PRIVATE Threads::Threads ${libraries})
    # The macros of describe.h need a preprocessor that follows the standard.
    target_compile_options(${target} PUBLIC "$<$<COMPILE_LANG_AND_ID:C,MSVC>:/Zc:preprocessor>")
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
