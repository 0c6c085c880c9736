/** @file
 * For C++: objects and standard containers on a heap, so that they rewind.
 *
 *     struct Game {
 *         rtk::vector<rtk::string> names;
 *         explicit Game(rtk_heap *heap) : names(heap) {}
 *     };
 *     rtk_heap_set_root(heap, rtk::make<Game>(heap, heap));
 *
 * A container takes its heap as the constructor's last argument, and hands it on to the containers that it
 * holds. To leave it out is a compile error. The container itself must rewind too, so put it in an object
 * from rtk::make(), or in globals that the heap has adopted.
 *
 * If the heap is full in a tick or an event, that ends at once and fails, as by rtk_heap_abandon(). No
 * destructor runs, so a local variable there should own nothing but the heap's memory. At other times
 * std::bad_alloc is thrown, or without exceptions the program ends with a message.
 */
#ifndef RETICK_CONTAINERS_H
#define RETICK_CONTAINERS_H

#include <retick/heap.h>

#ifdef __cplusplus
#include <cstdio>
#include <cstdlib>
#include <map>
#include <memory>
#include <new>
#include <scoped_allocator>
#include <string>
#include <string_view>
#include <type_traits>
#include <unordered_map>
#include <utility>
#include <vector>

namespace rtk {

/** The plain allocator. Prefer rtk::allocator, which also reaches a container's elements. */
template <class T> class basic_allocator {
    template <class U> friend class basic_allocator;
    rtk_heap *heap;

  public:
    using value_type = T;

    /** It is implicit, so that a heap can be passed wherever a container takes an allocator. */
    basic_allocator(rtk_heap *from) noexcept : heap(from) {}
    /** The same heap, for another type. */
    template <class U> basic_allocator(const basic_allocator<U> &other) noexcept : heap(other.heap) {}

    /** Room for `count` of T. It is never null. */
    T *allocate(size_t count) {
        constexpr size_t size = sizeof(T); // NOLINT(bugprone-sizeof-expression)
        void *block =
            rtk_heap_aligned_alloc(heap, alignof(T), count > SIZE_MAX / size ? SIZE_MAX : count * size);
        if (block) return static_cast<T *>(block);

        rtk_heap_abandon(heap);
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
        throw std::bad_alloc();
#else
        std::fprintf(stderr, "retick: the heap has no room for %zu items of %zu bytes\n", count, size);
        std::abort();
#endif
    }
    /** Gives that room back. */
    void deallocate(T *block, size_t) noexcept { rtk_heap_free(heap, block); }

    /** Whether both have one heap. */
    template <class U> bool operator==(const basic_allocator<U> &other) const noexcept {
        return heap == other.heap;
    }
    /** The opposite. */
    template <class U> bool operator!=(const basic_allocator<U> &other) const noexcept {
        return heap != other.heap;
    }
};

/** The allocator for any standard container. */
template <class T> using allocator = std::scoped_allocator_adaptor<basic_allocator<T>>;

/** A std::string on a heap. */
using string = std::basic_string<char, std::char_traits<char>, basic_allocator<char>>;
/** A std::vector on a heap. */
template <class T> using vector = std::vector<T, allocator<T>>;
/** A std::map on a heap. With string keys, find() takes any kind of string. */
template <class Key, class T, class Less = std::less<>>
using map = std::map<Key, T, Less, allocator<std::pair<const Key, T>>>;
/** A std::unordered_map on a heap. Its order differs between standard libraries. */
template <class Key, class T, class Hash = std::hash<Key>, class Equal = std::equal_to<Key>>
using unordered_map = std::unordered_map<Key, T, Hash, Equal, allocator<std::pair<const Key, T>>>;

/** As `new T(arguments...)`, or with braces if T has no such constructor. */
template <class T, class... Arguments> T *make(rtk_heap *heap, Arguments &&...arguments) {
    const auto give_back = [heap](void *block) { rtk_heap_free(heap, block); };
    std::unique_ptr<void, decltype(give_back)> room(basic_allocator<std::remove_cv_t<T>>(heap).allocate(1),
                                                    give_back);

    if constexpr (std::is_constructible_v<T, Arguments...>)
        ::new (room.get()) T(std::forward<Arguments>(arguments)...);
    else
        ::new (room.get()) T{std::forward<Arguments>(arguments)...};
    return std::launder(static_cast<T *>(room.release()));
}

/** As `delete`, for what make() gave. Null is fine. */
template <class T> void destroy(rtk_heap *heap, T *object) {
    if (!object) return;
    const void *block = object;
    if constexpr (std::is_polymorphic_v<T>) block = dynamic_cast<const void *>(object);
    object->~T();
    rtk_heap_free(heap, const_cast<void *>(block));
}

} // namespace rtk

/** @cond */
template <> struct std::hash<rtk::string> {
    size_t operator()(const rtk::string &text) const noexcept { return std::hash<std::string_view>()(text); }
};
/** @endcond */

#endif
#endif
