# Writes OUTPUT, a C file that holds every C header under FOLDER. With them inside it, the generator works
# wherever it is installed or copied to.
file(GLOB_RECURSE headers RELATIVE "${FOLDER}" "${FOLDER}/*.h")
set(arrays "")
set(entries "")
foreach(header IN LISTS headers)
    string(MAKE_C_IDENTIFIER "${header}" name)
    file(READ "${FOLDER}/${header}" bytes HEX)
    string(REGEX REPLACE "(................................)" "\\1\n" bytes "${bytes}")
    string(REGEX REPLACE "([0-9a-f][0-9a-f])" "0x\\1," bytes "${bytes}")
    string(APPEND arrays "static const unsigned char ${name}[] = {\n${bytes}};\n")
    string(APPEND entries "    {\"${header}\", ${name}, sizeof ${name}},\n")
endforeach()
file(WRITE "${OUTPUT}"
    "#include \"parser.h\"\n${arrays}const BuiltInHeader built_in_headers[] = {\n${entries}    {NULL, NULL, 0}};\n")
