cairn_criterion_test(evolve_tests builds.c)
