cairn_criterion_test(content_tests rules.c ../tables/patching.c)
