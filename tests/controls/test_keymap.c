/* Which key works which control, as a game takes more and more keys for itself. */
#include "support.h"

#include "controls/keymap.h"

TEST(no_two_controls_share_a_key_and_the_overlay_stays_in_reach) {
    for (rtk_rng seed = 0; seed < 20; seed++) {
        rtk_rng rng = seed;
        rtk_keymap keymap;
        rtk_keymap_init(&keymap, &(rtk_controls_desc){.keys[RTK_CONTROL_REVERSE] = RTK_KEY_Q}, NULL);
        bool is_games[RTK_KEY_COUNT] = {0};
        for (int i = 0; i < 400; i++) {
            const rtk_key used = (rtk_key)rtk_rng_int(&rng, RTK_KEY_A, RTK_KEY_UP);
            is_games[used] = true;
            rtk_keymap_yield(&keymap, used);

            assert_int_equal(keymap.keys[RTK_CONTROL_REVERSE], RTK_KEY_Q);
            for (rtk_control control = 0; control < RTK_CONTROL_COUNT; control++) {
                const rtk_key key = keymap.keys[control];
                if (control >= RTK_CONTROL_HIDE) assert_int_not_equal(key, RTK_KEY_NONE);
                if (control < RTK_CONTROL_HIDE && control != RTK_CONTROL_REVERSE) assert_false(is_games[key]);
                if (key != RTK_KEY_NONE) assert_int_equal(rtk_keymap_control(&keymap, key), control);
            }
        }
    }
}

TEST(a_control_whose_spare_key_is_taken_gets_one_that_every_keyboard_has) {
    rtk_keymap keymap;
    rtk_keymap_init(&keymap, &(rtk_controls_desc){0}, NULL);
    rtk_keymap_yield(&keymap, RTK_KEY_F5);
    rtk_keymap_yield(&keymap, RTK_KEY_SPACE);
    assert_string_equal(rtk_keymap_name(&keymap, keymap.keys[RTK_CONTROL_PLAY]).text, "F8");
}

RUN_TESTS(CASE(no_two_controls_share_a_key_and_the_overlay_stays_in_reach),
          CASE(a_control_whose_spare_key_is_taken_gets_one_that_every_keyboard_has))
