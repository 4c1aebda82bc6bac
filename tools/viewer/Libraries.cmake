# zstd, libsodium and Jansson as WebAssembly, from their sources in CAIRN_VIEWER_SOURCES. Their own builds would take
# minutes to configure under Emscripten, and none of what they find out applies to it.

set(zstd "${CAIRN_VIEWER_SOURCES}/libzstd")
file(GLOB zstd_sources "${zstd}/lib/common/*.c" "${zstd}/lib/compress/*.c" "${zstd}/lib/decompress/*.c")
add_library(viewer_zstd STATIC EXCLUDE_FROM_ALL ${zstd_sources})
target_include_directories(viewer_zstd SYSTEM PUBLIC "${zstd}/lib")
target_compile_definitions(viewer_zstd PRIVATE ZSTD_DISABLE_ASM ZSTD_NO_INLINE ZSTD_TRACE=0)

# XChaCha20-Poly1305, and whatever sodium_init touches.
set(sodium "${CAIRN_VIEWER_SOURCES}/libsodium")
set(sodium_sources
    sodium/core.c sodium/runtime.c sodium/utils.c randombytes/randombytes.c
    crypto_aead/xchacha20poly1305/sodium/aead_xchacha20poly1305.c crypto_core/hchacha20/core_hchacha20.c
    crypto_onetimeauth/poly1305/onetimeauth_poly1305.c crypto_onetimeauth/poly1305/donna/poly1305_donna.c
    crypto_stream/chacha20/stream_chacha20.c crypto_stream/chacha20/ref/chacha20_ref.c crypto_verify/sodium/verify.c
    crypto_pwhash/argon2/argon2-core.c crypto_pwhash/argon2/argon2-fill-block-ref.c
    crypto_generichash/blake2b/ref/generichash_blake2b.c crypto_generichash/blake2b/ref/blake2b-ref.c
    crypto_generichash/blake2b/ref/blake2b-compress-ref.c crypto_scalarmult/curve25519/scalarmult_curve25519.c
    crypto_scalarmult/curve25519/ref10/x25519_ref10.c crypto_core/ed25519/ref10/ed25519_ref10.c
    crypto_stream/salsa20/stream_salsa20.c crypto_stream/salsa20/ref/salsa20_ref.c
    crypto_core/salsa/ref/core_salsa_ref.c)
list(TRANSFORM sodium_sources PREPEND "${sodium}/src/libsodium/")
configure_file("${sodium}/builds/msvc/version.h" include/sodium/version.h COPYONLY)
add_library(viewer_sodium STATIC EXCLUDE_FROM_ALL ${sodium_sources})
target_include_directories(viewer_sodium SYSTEM
    PUBLIC "${sodium}/src/libsodium/include" "${CMAKE_CURRENT_BINARY_DIR}/include"
    "${sodium}/src/libsodium/include/sodium" PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/include/sodium")
target_compile_definitions(viewer_sodium PRIVATE CONFIGURED=1 NATIVE_LITTLE_ENDIAN)

set(jansson "${CAIRN_VIEWER_SOURCES}/jansson")
file(GLOB jansson_sources "${jansson}/src/*.c")
add_library(viewer_jansson STATIC EXCLUDE_FROM_ALL ${jansson_sources})
target_include_directories(viewer_jansson SYSTEM PUBLIC "${jansson}/src" "${jansson}/android")
file(CONFIGURE OUTPUT include/jansson_private_config.h CONTENT "#define HAVE_STDINT_H 1\n")
target_include_directories(viewer_jansson PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/include")
target_compile_definitions(viewer_jansson PRIVATE HAVE_CONFIG_H)

foreach(library IN ITEMS viewer_zstd viewer_sodium viewer_jansson)
    target_compile_options(${library} PRIVATE -w)
endforeach()

# Whoever serves the page distributes these libraries, whose licences ask that their notices go along.
function(write_library_licences file)
    file(READ "${PROJECT_SOURCE_DIR}/LICENSE" licence)
    set(text "==== Cairn\n\n${licence}")
    foreach(library IN ITEMS libzstd libsodium jansson)
        file(READ "${CAIRN_VIEWER_SOURCES}/${library}/LICENSE" licence)
        string(APPEND text "\n==== ${library}\n\n${licence}")
    endforeach()
    file(WRITE "${file}" "${text}")
endfunction()
