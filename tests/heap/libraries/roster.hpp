// A C++ library that knows nothing of Retick, and shares templates, a class and a variable with its user.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

struct Member {
    Member() = default;
    virtual ~Member();
    virtual uint64_t worth() const;
};

inline uint64_t &roster_changes() {
    static uint64_t count;
    return count;
}

uint64_t roster_add(uint64_t value);
std::string roster_describe();
