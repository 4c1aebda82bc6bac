cairn_plain_test(newlines newlines.c)
cairn_plain_test(digests digests.c)
cairn_plain_test(nesting nesting.c)

cairn_plain_test(exchange exchange.c)
target_link_libraries(exchange PRIVATE test_subject)
