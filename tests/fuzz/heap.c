/* Any calls on a heap, against a model. */
#include "fuzz.h"

#include "../heap/model.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    check_program(data, size);
    return 0;
}
