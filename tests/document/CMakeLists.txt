cairn_criterion_test(document_test fixture.c)
