#include "roster.hpp"

#include <map>
#include <memory>
#include <stdexcept>

Member::~Member() = default;
uint64_t Member::worth() const { return 1; }

namespace {

class alignas(128) Named : public Member {
    std::string name;

  public:
    explicit Named(uint64_t value) : name("a name too long to be stored in place " + std::to_string(value)) {}
    uint64_t worth() const override { return name.size() + uint64_t(name.back()) + uintptr_t(this) % 128; }
};

std::vector<uint64_t> values = {1, 2, 3}; // NOLINT(cert-err58-cpp): a constructor that allocates is the point
std::map<uint64_t, std::shared_ptr<Member>> members;

} // namespace

uint64_t roster_add(uint64_t value) {
    static std::string initials(40, '-');
    initials += char('a' + value % 26);
    values.push_back(value);
    members[value % 17] = std::make_shared<Named>(value);

    uint64_t sum = ++roster_changes();
    try {
        sum += values.at(value % 100);
    } catch (const std::out_of_range &) {
        sum++;
    }
    for (const char letter : initials) sum = sum * 31 + uint64_t(letter);
    for (const auto &member : members) sum = sum * 31 + member.second->worth();
    return sum;
}
