#include "sweep/symptom.h"

#include "state/hash.h"
#include "state/number.h"

#include <retick/random.h>

#include <string.h>

static size_t word_length(const char *text) {
    size_t length = 0;
    while (rtk_is_word(text[length])) length++;
    return length;
}

/* A hash is printed as hexadecimal digits, and may begin with a letter. */
static bool is_number(const char *word, size_t length) {
    enum { SHORTEST_HASH = 8 };
    return !rtk_starts_name(*word) || (length >= SHORTEST_HASH && strspn(word, "0123456789abcdef") == length);
}

/* Only the words count, since signs, points and colons come and go with the numbers. */
rtk_symptom rtk_symptom_of_message(rtk_symptom_sort sort, const char *message) {
    rtk_symptom symptom = {.sort = sort};
    for (const char *word = message; *word;) {
        const size_t length = word_length(word);
        if (length && !is_number(word, length))
            for (size_t i = 0; i < length; i++)
                symptom.cause = rtk_rng_split(symptom.cause, (uint8_t)word[i]);
        word += length ? length : 1;
    }
    return symptom;
}

rtk_symptom rtk_symptom_of_error(const rtk_error *error) {
    const bool has_diverged = error->status == RTK_ERROR_DIVERGENCE;
    return rtk_symptom_of_message(has_diverged ? RTK_SYMPTOM_DIVERGENCE : RTK_SYMPTOM_FAILURE,
                                  error->message);
}

rtk_symptom rtk_symptom_of_job(const rtk_job_result *result) {
    if (result->ending == RTK_JOB_HUNG) return (rtk_symptom){.sort = RTK_SYMPTOM_HANG};
    return (rtk_symptom){RTK_SYMPTOM_CRASH,
                         rtk_hash_bytes(result->cause, strlen(result->cause), result->place)};
}
