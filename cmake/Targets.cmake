# Settings that the project's own targets share.

# Plain C11 and C++17. Tests stop here; everything else also takes cairn_strict.
function(cairn_c11 target)
    set_target_properties(${target} PROPERTIES C_STANDARD 11 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF
        CXX_STANDARD 17 CXX_STANDARD_REQUIRED ON CXX_EXTENSIONS OFF)
    # Only the library keeps its private names apart: see cairn_as_one_unit.
    set_target_properties(${target} PROPERTIES UNITY_BUILD OFF)
    if(NOT MSVC)
        # The map macros of stb_ds need typeof.
        target_compile_definitions(${target} PRIVATE
            _POSIX_C_SOURCE=200809L _DARWIN_C_SOURCE _FILE_OFFSET_BITS=64
            $<$<COMPILE_LANGUAGE:C>:typeof=__typeof__>)
    endif()
endfunction()

function(cairn_strict target)
    cairn_c11(${target})
    if(NOT MSVC)
        target_compile_options(${target} PRIVATE
            -Wall -Wextra -Wconversion -Wshadow -Wpedantic $<$<BOOL:${CAIRN_STRICT}>:-Werror>)
    endif()
endfunction()

# Compiles a library made of src/ as one translation unit.
function(cairn_as_one_unit target)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
        UNITY_BUILD_CODE_BEFORE_INCLUDE "#include \"base/features.h\"")
    target_compile_definitions(${target} PRIVATE CRN_SINGLE_UNIT)
endfunction()

# Adds each folder of `parent` that has a CMakeLists.txt.
function(cairn_add_subdirectories parent)
    file(GLOB lists CONFIGURE_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/${parent}/*/CMakeLists.txt")
    foreach(list IN LISTS lists)
        cmake_path(GET list PARENT_PATH folder)
        add_subdirectory("${folder}")
    endforeach()
endfunction()
