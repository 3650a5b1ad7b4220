#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <memory>
#include <memory_resource>
#include <ranges>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

namespace hintsight {

/// A list that lives in an arena.
template <class T>
using List = std::span<const T>;

/// Memory for the trees of one statement, freed all at once. No destructor ever runs, so nothing here may need one.
class Arena {
 public:
  template <class T>
  T* make(const T& value) {
    return std::construct_at(allocate<T>(1), value);
  }

  /// Uninitialised room for `count` values.
  template <class T>
  T* allocate(std::size_t count) {
    static_assert(std::is_trivially_destructible_v<T>);
    const std::size_t bytes = count * sizeof(T);  // NOLINT(bugprone-sizeof-expression)
    const std::size_t rounded = (bytes + grain - 1) / grain * grain;
    if (alignof(T) > grain) return static_cast<T*>(memory_.allocate(rounded, alignof(T)));
    if (rounded > room_.size()) take_room(rounded);
    void* first = room_.data();
    room_ = room_.subspan(rounded);
    return static_cast<T*>(first);
  }

  template <std::ranges::sized_range Range, class T = std::ranges::range_value_t<Range>>
  List<T> copy(const Range& items) {
    const std::size_t count = std::ranges::size(items);
    if (count == 0) return {};
    T* first = allocate<T>(count);
    std::uninitialized_copy_n(std::ranges::begin(items), count, first);
    return {first, count};
  }

  template <class T>
  List<T> list(std::initializer_list<T> items) {
    return copy(items);
  }

  /// The results of `convert` for each of `items`, in order.
  template <std::ranges::sized_range Range, class Convert>
  auto map(const Range& items, Convert&& convert) {
    using T = std::decay_t<decltype(convert(*std::ranges::begin(items)))>;
    const std::size_t count = std::ranges::size(items);
    if (count == 0) return List<T>{};
    T* first = allocate<T>(count);
    T* next = first;
    for (const auto& item : items) std::construct_at(next++, convert(item));
    return List<T>{first, count};
  }

  std::string_view text(std::string_view characters) {
    const List<char> kept = copy(characters);
    return {kept.data(), kept.size()};
  }

  void clear() {
    memory_.release();
    room_ = {};
  }

 private:
  static constexpr std::size_t first_block_bytes = std::size_t{64} * 1024;
  static constexpr std::size_t least_room_bytes = first_block_bytes / 8;
  static constexpr std::size_t grain = alignof(void*);

  [[gnu::noinline]] void take_room(std::size_t needed) {
    const std::size_t bytes = std::max(needed, least_room_bytes);
    room_ = {static_cast<std::byte*>(memory_.allocate(bytes, grain)), bytes};
  }

  std::pmr::monotonic_buffer_resource memory_{first_block_bytes};
  std::span<std::byte> room_;  ///< Handed out here, since a call to `memory_` costs more than making most nodes.
};

/// Grows a list inside an arena. It converts to a `List` with no copy, and that list outlives the builder.
template <class T>
class ListBuilder {
 public:
  explicit ListBuilder(Arena& arena) : arena_(&arena) {}
  ListBuilder(Arena& arena, List<T> items) : arena_(&arena) { append(items); }

  void push_back(const T& item) {
    if (size_ == capacity_) grow(size_ + 1);
    std::construct_at(items_ + size_++, item);
  }

  void append(List<T> items) {
    if (size_ + items.size() > capacity_) grow(size_ + items.size());
    std::uninitialized_copy(items.begin(), items.end(), items_ + size_);
    size_ += items.size();
  }

  [[nodiscard]] T* begin() const { return items_; }
  [[nodiscard]] T* end() const { return items_ + size_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  T& operator[](std::size_t index) const { return items_[index]; }
  [[nodiscard]] List<T> list() const { return {items_, size_}; }

 private:
  void grow(std::size_t needed) {
    capacity_ = std::max({needed, capacity_ * 2, std::size_t{4}});
    T* larger = arena_->allocate<T>(capacity_);
    std::uninitialized_copy_n(items_, size_, larger);
    items_ = larger;
  }

  Arena* arena_;
  T* items_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace hintsight
