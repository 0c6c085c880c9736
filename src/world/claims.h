/* Deciding claims. All claims of one type on one receiver with one key are a contest, which has one winner.
 */
#ifndef RETICK_SRC_WORLD_CLAIMS_H
#define RETICK_SRC_WORLD_CLAIMS_H

#include "world/messages.h"
#include "world/task.h"

/* Gives the winners among a route's claims on one bucket, laid out as messages, in the order in which they
 * were made. The claims are used up, and the winners last until the task's next such call. If memory runs
 * out, that is noted and there are none.
 */
rtk_record_span rtk_claims_settle(rtk_task_ *task, const rtk_route *route, uint32_t bucket);

#endif
