cairn_criterion_test(loadable_tests formats.c world.c transcript.c)
