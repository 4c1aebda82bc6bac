cairn_criterion_test(shapes_tests harness.c every_shape.c)
