/* Global variables that rewind with a heap. */
#ifndef RETICK_SRC_HEAP_GLOBALS_H
#define RETICK_SRC_HEAP_GLOBALS_H

#include "heap/heap_data.h"

/* Makes all the variables that the heap has adopted hold its own values. */
void rtk_heap_claim_globals(rtk_heap *heap);
/* As the heap is destroyed. The variables go back to the heap that had them before, or to their first values.
 */
void rtk_heap_give_up_globals(rtk_heap *heap);

#endif
