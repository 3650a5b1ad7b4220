#pragma once

#include <bit>
#include <cstdint>
#include <functional>

#include "text/arena.h"
#include "text/names.h"

namespace hintsight {

/// How the items of a list are told apart: each kind of key has a `hash` and a `same`.
struct ByName {
  static std::uint32_t hash(std::string_view name) { return hash_of_name(name); }
  static bool same(std::string_view one, std::string_view other) { return same_name(one, other); }
};

struct ByNumber {
  static std::uint32_t hash(std::uint32_t number) { return number; }
  static bool same(std::uint32_t one, std::uint32_t other) { return one == other; }
};

/// Finds the items of one list by `key_of`, in constant time. The list may grow between searches. It is read through
/// until it is long enough, and has been searched often enough, for hashing it to pay.
template <class T, auto key_of, class Keys>
class ListIndex {
 public:
  explicit ListIndex(Arena& arena) : arena_(&arena) {}

  /// The first item that has `key` and that `accepts` takes, or null.
  template <class Wanted, class Accepts>
  [[nodiscard]] const T* find(List<T> items, const Wanted& key, const Accepts& accepts) const {
    const auto fits = [&](const T& item) { return Keys::same(std::invoke(key_of, item), key) && accepts(item); };
    if (items.size() <= longest_unhashed || ++searches_ <= unhashed_searches) {
      for (const T& item : items) {
        if (fits(item)) return &item;
      }
      return nullptr;
    }
    if (chains_ == nullptr || chains_->count < items.size()) add_new(items);
    const std::uint32_t hash = Keys::hash(key);
    for (std::uint32_t at = chains_->of(hash).first; at < items.size(); at = chains_->links[at].next) {
      if (chains_->links[at].hash == hash && fits(items[at])) return &items[at];
    }
    return nullptr;
  }

  template <class Wanted>
  [[nodiscard]] const T* find(List<T> items, const Wanted& key) const {
    return find(items, key, [](const T& /*item*/) { return true; });
  }

 private:
  static constexpr std::size_t longest_unhashed = 12;
  static constexpr std::size_t unhashed_searches = 4;
  static constexpr std::uint32_t none = UINT32_MAX;

  struct Link {
    std::uint32_t hash = 0;
    std::uint32_t next = none;
  };
  struct Chain {
    std::uint32_t first = none;
    std::uint32_t last = none;
  };
  struct Chains {
    std::span<Chain> all;
    Link* links = nullptr;  ///< One for each item, with room for as many as there are chains.
    std::uint32_t count = 0;

    [[nodiscard]] Chain& of(std::uint32_t hash) const { return all[hash & (all.size() - 1)]; }
  };

  void add_new(List<T> items) const {
    if (chains_ == nullptr || chains_->all.size() < items.size()) {
      const std::size_t room = std::bit_ceil(items.size());
      chains_ = arena_->make(Chains{{arena_->allocate<Chain>(room), room}, arena_->allocate<Link>(room)});
      std::ranges::uninitialized_fill(chains_->all, Chain{});
    }
    for (std::uint32_t& at = chains_->count; at < items.size(); ++at) {
      const Link* link = std::construct_at(chains_->links + at, Keys::hash(std::invoke(key_of, items[at])));
      Chain& chain = chains_->of(link->hash);
      (chain.first == none ? chain.first : chains_->links[chain.last].next) = at;
      chain.last = at;
    }
  }

  Arena* arena_;
  mutable std::size_t searches_ = 0;
  mutable Chains* chains_ = nullptr;
};

/// A growing list with an index of its own.
template <class T, auto key_of, class Keys>
class IndexedList : public ListBuilder<T> {
 public:
  explicit IndexedList(Arena& arena, List<T> items = {}) : ListBuilder<T>(arena, items), index_(arena) {}

  template <class... Search>
  [[nodiscard]] const T* find(const Search&... search) const {
    return index_.find(this->list(), search...);
  }

 private:
  ListIndex<T, key_of, Keys> index_;
};

}  // namespace hintsight
