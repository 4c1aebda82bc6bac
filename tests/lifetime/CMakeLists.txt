if(CAIRN_WITH_DOCUMENT AND CAIRN_WITH_TEXT)
    cairn_plain_test(lifetime lifetime.c design.c describe.c leaves.c containers.c session.c play.c model.c)
    target_link_libraries(lifetime PRIVATE test_stb_ds)
    target_compile_definitions(lifetime PRIVATE
        HAS_JSON=$<BOOL:${CAIRN_WITH_JANSSON}> HAS_COMPRESSION=$<BOOL:${CAIRN_WITH_ZSTD}>)
endif()
