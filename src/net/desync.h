/* Noticing that a guest's settled ticks differ from the host's, and finding where.
 *
 * Each status of a guest has the sum of its hashes so far. If that is wrong, the host sends its hashes since
 * the last sum that was right. The guest picks the first tick that differs and sends its state there, and the
 * host answers with its own. Then each end can name the first field that differs. */
#ifndef RETICK_SRC_NET_DESYNC_H
#define RETICK_SRC_NET_DESYNC_H

#include "net/session_data.h"

/* The host's step. If the guest's sum through `tick` is wrong, the guest loses its seat and gets the hashes.
 */
void rtk_desync_check_sum(rtk_session *session, rtk_link *link, int64_t tick, uint64_t sum);
/* The guest's step. */
bool rtk_desync_receive_hashes(rtk_session *session, rtk_link *link, rtk_unpacker *in, rtk_error *offence);
/* The last step of both. The host reports the difference, and the guest fails with it. */
bool rtk_desync_receive_state(rtk_session *session, rtk_link *link, rtk_unpacker in, rtk_error *offence);

#endif
