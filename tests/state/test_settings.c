/* Which places a setting may change. */
#include "support.h"

#include "state/setting.h"

typedef struct {
    int32_t gold[1][1];
    rtk_entity owner;
} Bank;
RTK_TYPE(Bank, gold, owner);

static rtk_region region_of(void *state, uint32_t index) {
    return (rtk_region){index ? "Level" : "Bank", state, sizeof(Bank), &Bank_type, .constant = index == 1};
}

static bool check(const char *text) {
    const rtk_sim sim = {.state = &(Bank){0}, .region_count = 2, .region = region_of};
    rtk_place place;
    OK(rtk_place_parse_one(&sim, text, &place, &error));
    return rtk_setting_check_place(&sim, &place, text, &error);
}

TEST(each_refusal_names_its_own_cause) {
    OK(check("Bank.gold[0][0]"));
    FAILS(check("Bank.owner"), RTK_ERROR_ARGUMENT, "Bank.owner is a handle");
    FAILS(check("Level.gold[0][0]"), RTK_ERROR_ARGUMENT, "Level.gold[0][0] is a constant");

    char long_name[200];
    snprintf(long_name, sizeof long_name, "Bank.gold[0][%0160d]", 0);
    FAILS(check(long_name), RTK_ERROR_ARGUMENT, "a name of over 159 bytes");
}

RUN_TESTS(CASE(each_refusal_names_its_own_cause))
