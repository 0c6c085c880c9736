// What C++ adds to a game: a global that tells of its life, a template that the C++ library has too, and an
// exception. With the file "lasting" there is also a thread_local, which keeps the code from being unloaded.
#include <cstdio>
#include <string>

#include <unistd.h>

template class std::basic_string<char>;

namespace {

class Witness {
    std::string name;

  public:
    explicit Witness(const char *given) : name(given) { tell("begins"); }
    ~Witness() { tell("ends"); }

    void tell(const char *news) const {
        std::printf("%s %s\n", name.c_str(), news);
        std::fflush(stdout);
    }
};

struct Global : Witness {
    Global() : Witness("global") {
        if (access("lasting", F_OK) != 0) return;
        thread_local Witness lasting("thread_local");
    }
} global; // NOLINT(cert-err58-cpp): games have such globals

} // namespace

extern "C" void throw_uncaught() { throw 1; }
