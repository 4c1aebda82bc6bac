cairn_criterion_test(core_tests world.c)
