#include "roster.hpp"

#include <map>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <system_error>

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

// Keeps, from one call to the next, blocks that the C++ library has allocated.
std::string remember(uint64_t value) {
    static std::ostringstream log;
    static std::string line, message;
    static std::vector<std::runtime_error> errors;
    static std::exception_ptr last;
    std::string past = line + message + log.str();
    for (const auto &error : errors) past += error.what();
    try {
        if (last) std::rethrow_exception(last);
    } catch (const std::exception &error) {
        past += error.what();
    }

    log << value % 10;
    std::istringstream in(roster_describe());
    std::getline(in, line);
    message = std::generic_category().message(int(value % 30));
    errors.emplace_back(line);
    if (errors.size() > 3) errors.erase(errors.begin());
    try {
        last = std::make_exception_ptr(std::logic_error(line.substr(value % 60)));
    } catch (const std::out_of_range &) {
        last = std::current_exception();
    }
    return past;
}

} // namespace

std::string roster_describe() {
    std::ostringstream text;
    text << "the last of all the values is " << values.back();
    return text.str();
}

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
    for (const char letter : initials + remember(value)) sum = sum * 31 + uint64_t(letter);
    for (const auto &member : members) sum = sum * 31 + member.second->worth();
    return sum;
}
