# The other programs here are built against an installed library, by the size stage of CI.
cairn_plain_test(each_form_works_alone each_form_alone.c ../support/stb_ds.c)
