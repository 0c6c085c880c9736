// The baselines of the world's rows: plain arrays with OpenMP, and EnTT.
#include "workloads.h"

#include <entt/entt.hpp>

#include <algorithm>
#include <vector>

namespace {

template <class Scene> bench_scene wrap(scene_desc desc) {
    return {new Scene(desc), [](void *scene) { static_cast<Scene *>(scene)->tick(); },
            [](void *scene) { return static_cast<Scene *>(scene)->digest(); },
            [](void *scene) { delete static_cast<Scene *>(scene); }};
}

template <class Rows> uint64_t digest_all(const Rows &rows) {
    uint64_t digest = 0;
    for (const auto &row : rows) digest += digest_of(&row, sizeof row);
    return digest;
}

class Integrate {
    scene_desc desc;
    std::vector<Body> front, back;

  public:
    explicit Integrate(scene_desc chosen) : desc(chosen), back(desc.count) {
        for (uint32_t i = 0; i < desc.count; i++) front.push_back(first_body(i, box_side(desc.count)));
    }

    void tick() {
        const Body *in = front.data();
        Body *out = back.data();
        const float side = box_side(desc.count);
        const size_t count = desc.count, chunk = 8192;
#pragma omp parallel for num_threads(desc.threads) schedule(static)
        for (size_t first = 0; first < count; first += chunk)
            run(in + first, out + first, std::min(chunk, count - first), side);
        front.swap(back);
    }

    static void run(const Body *__restrict in, Body *__restrict out, size_t count, float side) {
        for (size_t i = 0; i < count; i++) {
            Body body = in[i];
            integrate_body(&body, DT, side);
            out[i] = body;
        }
    }

    uint64_t digest() const { return digest_all(front); }
};

class Boids {
    scene_desc desc;
    int side;
    entt::registry registry;
    std::vector<uint32_t> starts, cells;
    std::vector<Body> sorted;
    std::vector<Body *> homes;

    int cell_of(float at) const { return std::clamp(static_cast<int>(at), 0, side - 1); }

    // EnTT iterates from the last entity to the first, so filling cells backwards keeps them in order.
    void sort_by_cell() {
        std::fill(starts.begin(), starts.end(), 0);
        size_t i = 0;
        for (const Body &body : registry.storage<Body>())
            starts[cells[i++] = cell_of(body.position.y) * side + cell_of(body.position.x)]++;
        for (size_t cell = 1; cell < starts.size(); cell++) starts[cell] += starts[cell - 1];
        i = 0;
        for (Body &body : registry.storage<Body>()) {
            const uint32_t at = --starts[cells[i++]];
            sorted[at] = body;
            homes[at] = &body;
        }
    }

    Body flock(uint32_t index) const {
        Body body = sorted[index];
        flock_sums sums = {};
        const int x = cell_of(body.position.x), y = cell_of(body.position.y);
        for (int line = std::max(y - 1, 0); line <= std::min(y + 1, side - 1); line++) {
            const uint32_t end = starts[line * side + std::min(x + 1, side - 1) + 1];
            for (uint32_t other = starts[line * side + std::max(x - 1, 0)]; other < end; other++) {
                const rtk_vec2 offset = rtk_vec2_sub(sorted[other].position, body.position);
                if (rtk_vec2_dot(offset, offset) <= 1 && other != index)
                    add_neighbour(&sums, &body, &sorted[other]);
            }
        }
        steer(&body, &sums, DT, static_cast<float>(side));
        return body;
    }

  public:
    explicit Boids(scene_desc chosen)
        : desc(chosen), side(static_cast<int>(box_side(desc.count))), starts(side * side + 1),
          cells(desc.count), sorted(desc.count), homes(desc.count) {
        for (uint32_t i = 0; i < desc.count; i++)
            registry.emplace<Body>(registry.create(), first_body(i, box_side(desc.count)));
    }

    void tick() {
        sort_by_cell();
#pragma omp parallel for num_threads(desc.threads) schedule(dynamic, 1024)
        for (uint32_t i = 0; i < desc.count; i++) *homes[i] = flock(i);
    }

    uint64_t digest() { return digest_all(registry.storage<Body>()); }
};

} // namespace

bench_scene openmp_integrate(scene_desc desc) { return wrap<Integrate>(desc); }
bench_scene entt_boids(scene_desc desc) { return wrap<Boids>(desc); }
