/* Rules in a shared library. Its builds differ only in the first value of a variable. */
#include <stdint.h>

int64_t bonus = BONUS;

int64_t points_for(int64_t tick) { return tick == 100 ? bonus : 1; }
