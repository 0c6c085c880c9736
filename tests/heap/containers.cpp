// Standard containers on a heap, under a timeline. It is built with exceptions and without.
#include <retick/containers.h>
#include <retick/retick.h>

#define REQUIRE(condition) require(condition, __LINE__)

namespace {

void require(bool condition, int line) {
    if (condition) return;
    std::fprintf(stderr, "containers.cpp:%d failed\n", line);
    std::abort();
}

struct alignas(256) Wide {
    int first, second;
};

struct Game {
    rtk::vector<rtk::string> names;
    rtk::map<int, rtk::vector<int>> groups;
    rtk::unordered_map<rtk::string, int> counts;
};

static_assert(!std::is_default_constructible_v<rtk::basic_allocator<int>>);

rtk_heap *heap;
constexpr int64_t greedy_tick = 200;

Game &game() { return *static_cast<Game *>(rtk_heap_root(heap)); }

uint64_t digest() {
    uint64_t sum = 0;
    for (const auto &name : game().names) sum = rtk_mix(sum + std::hash<rtk::string>()(name));
    for (const auto &[key, members] : game().groups)
        for (int member : members) sum = rtk_mix(sum + key + member);
    for (const auto &[name, count] : game().counts) sum += rtk_mix(name.size() * 1000 + count);
    return sum;
}

void tick(void *state, const rtk_step *step) {
    const int roll = static_cast<int>(rtk_mix(step->tick) % 1000);
    game().names.emplace_back(roll % 60, 'a');
    game().counts[game().names.back()]++;
    game().groups[roll % 7].push_back(roll);
    if (roll % 9 == 0) game().groups.erase(roll % 5);
    if (roll % 3 == 0) game().names.erase(game().names.begin());
    if (step->tick == greedy_tick) {
        game().names.reserve(1 << 20);
        REQUIRE(false);
    }
    *static_cast<uint64_t *>(state) = digest();
}

void make_heap() {
    rtk_heap_desc desc{};
    desc.reserve = 1 << 20;
    REQUIRE(rtk_heap_create(&desc, &heap, nullptr));
}

void containers_rewind() {
    make_heap();
    rtk_heap_set_root(heap, rtk::make<Game>(heap, decltype(Game::names)(heap), decltype(Game::groups)(heap),
                                            decltype(Game::counts)(heap)));
    uint64_t state = 0;
    rtk_timeline_desc desc{};
    desc.sim.state = &state;
    desc.sim.size = sizeof state;
    desc.sim.tick = tick;
    desc.sim.heap = heap;
    rtk_timeline *timeline;
    REQUIRE(rtk_timeline_create(&desc, &timeline, nullptr));

    std::vector<uint64_t> digests{digest()};
    while (digests.size() < greedy_tick) {
        REQUIRE(rtk_timeline_step(timeline, nullptr));
        digests.push_back(digest());
    }

    rtk_error error;
    REQUIRE(!rtk_timeline_step(timeline, &error) && error.status == RTK_ERROR_MEMORY);
    REQUIRE(digest() == digests.back());

    for (uint64_t i = 0; i < 50; i++) {
        const size_t target = rtk_mix(i) % digests.size();
        REQUIRE(rtk_timeline_seek(timeline, static_cast<int64_t>(target), nullptr) &&
                digest() == digests[target]);
    }
    rtk_timeline_destroy(timeline);
    rtk_heap_destroy(heap);
}

struct Left {
    virtual ~Left() = default;
};
struct Right {
    virtual ~Right() = default;
};
class Both : public Left, public Right {
    rtk::string text{100, 'x', heap};
};

void objects_come_and_go() {
    make_heap();
    Wide *wide = rtk::make<Wide>(heap, 1, 2);
    REQUIRE(reinterpret_cast<uintptr_t>(wide) % alignof(Wide) == 0 && wide->second == 2);
    rtk::destroy(heap, wide);
    rtk::destroy<Right>(heap, rtk::make<Both>(heap));

#ifdef __cpp_exceptions
    try {
        rtk::make<rtk::vector<int>>(heap, 1 << 20, 0, heap);
        REQUIRE(false);
    } catch (const std::bad_alloc &) {
    }
#endif
    REQUIRE(rtk_heap_get_stats(heap).used == 0);
    rtk_heap_destroy(heap);
}

} // namespace

int main() {
    containers_rewind();
    objects_come_and_go();
}
