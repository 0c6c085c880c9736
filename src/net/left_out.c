/* What the player calls in a build with -DRETICK_NET=OFF. Opening a socket fails, so there is never a
 * session, and the other functions are here only for the linker. */
#include <retick/session.h>

#include <stdlib.h>

static bool refuse(rtk_error *error) {
    return rtk_fail(error, RTK_ERROR_ARGUMENT, "this Retick was built without netplay");
}

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

bool rtk_udp_create(const rtk_udp_desc *desc, rtk_udp **udp, rtk_error *error) {
    *udp = NULL;
    return refuse(error);
}

bool rtk_session_create(const rtk_session_desc *desc, rtk_session **session, rtk_error *error) {
    *session = NULL;
    return refuse(error);
}

/* These can only be given NULL. */
void rtk_udp_destroy(rtk_udp *udp) {}
void rtk_session_destroy(rtk_session *session) {}

/* These need an object that cannot be made. */
rtk_transport rtk_udp_transport(rtk_udp *udp) { abort(); }
uint16_t rtk_udp_port(const rtk_udp *udp) { abort(); }
bool rtk_udp_is_loopback(const rtk_udp *udp) { abort(); }
bool rtk_session_advance(rtk_session *session, rtk_error *error) { abort(); }
bool rtk_session_record(rtk_session *session, rtk_event event, rtk_error *error) { abort(); }
bool rtk_session_leave(rtk_session *session, rtk_error *error) { abort(); }
rtk_timeline *rtk_session_timeline(const rtk_session *session) { abort(); }
rtk_session_stats rtk_session_get_stats(const rtk_session *session) { abort(); }

/* NOLINTEND(misc-unused-parameters) */
