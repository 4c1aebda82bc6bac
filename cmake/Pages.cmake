# The pages that scripts/web builds. The target `pages` gathers them in the build's folder `site`.

add_custom_target(pages)

# cairn_page(<target> SOURCE <folder> [DESTINATION <folder of the site>])
#
# Makes a page of an Emscripten program, and of a folder with a tsconfig.json, TypeScript, HTML, CSS and SVG.
function(cairn_page target)
    cmake_parse_arguments(PARSE_ARGV 1 given "" "SOURCE;DESTINATION" "")
    cmake_path(ABSOLUTE_PATH given_SOURCE OUTPUT_VARIABLE source)
    set(folder "${PROJECT_BINARY_DIR}/site/${given_DESTINATION}")
    set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${folder}")

    file(GLOB_RECURSE scripts CONFIGURE_DEPENDS "${source}/*.ts" "${source}/tsconfig.json")
    file(GLOB assets CONFIGURE_DEPENDS "${source}/*.html" "${source}/*.css" "${source}/*.svg")
    set(stamp "${CMAKE_CURRENT_BINARY_DIR}/${target}_page.stamp")
    add_custom_command(OUTPUT "${stamp}" DEPENDS ${scripts} ${assets} VERBATIM
        COMMAND "${PROJECT_SOURCE_DIR}/node_modules/.bin/tsc" --project "${source}" --outDir "${folder}"
        COMMAND "${CMAKE_COMMAND}" -E copy ${assets} "${folder}"
        COMMAND "${CMAKE_COMMAND}" -E touch "${stamp}")
    add_custom_target(${target}_page DEPENDS "${stamp}")
    add_dependencies(${target}_page ${target})
    add_dependencies(pages ${target}_page)
endfunction()
