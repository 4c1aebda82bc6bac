cairn_criterion_test(tables_tests patching.c bestiary.c)
