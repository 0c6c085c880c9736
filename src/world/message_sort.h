/* The sender's side of messages and claims: sorting them by the bucket of their receiver. */
#ifndef RETICK_SRC_WORLD_MESSAGE_SORT_H
#define RETICK_SRC_WORLD_MESSAGE_SORT_H

#include "world/task.h"

/* Sorts each queue of messages or claims of a task whose queues were just closed, and fills in its `starts`
 * and `parcels`. Any failure is noted in the task. */
void rtk_messages_sort(rtk_task_ *task);

#endif
