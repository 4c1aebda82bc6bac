/* Counts the library's work, in basic blocks run, so that a test of growth needs no clock. */
#ifndef TESTS_WORK_H
#define TESTS_WORK_H

/* Runs a scenario at one size and at four times that, and fails if its work grows much faster than n log n.
 */
void assert_work_is_linear(void (*scenario)(int count));

#endif
