#pragma once

#include <bit>
#include <cstdint>

#include "text/arena.h"

namespace hintsight {

/// A column of one statement's plan. Two mentions of a table have different ids for the same column.
using ColumnId = std::uint32_t;

/// An immutable set of columns. It stores only the words between its lowest and highest member, so its size follows
/// the part of the statement that it spans and not the whole.
class ColumnSet {
 public:
  ColumnSet() = default;
  explicit ColumnSet(ColumnId only) : first_(only / word_bits), end_(first_ + 1), bits_{.one = bit(only)} {}
  ColumnSet(List<ColumnId> columns, Arena& arena);

  /// The union of the sets that `each` shows to the function that it is given. It may be asked twice.
  template <class Each>
  static ColumnSet of_all(Arena& arena, const Each& each) {
    ColumnSet all;
    each([&](const ColumnSet& set) {
      if (set.empty()) return;
      all.first_ = all.empty() ? set.first_ : std::min(all.first_, set.first_);
      all.end_ = std::max(all.end_, set.end_);
      all.bits_.one |= set.words()[0];
    });
    if (all.length() <= 1) return all;
    std::uint64_t* words = all.make_words(arena);
    each([&](const ColumnSet& set) {
      for (std::uint32_t index = set.first_; index < set.end_; ++index) words[index - all.first_] |= set.word(index);
    });
    return all;
  }

  [[nodiscard]] bool empty() const { return end_ == 0; }
  [[nodiscard]] bool contains(ColumnId column) const {
    const std::uint32_t index = column / word_bits;
    return index - first_ < length() && (word(index) & bit(column)) != 0;
  }
  [[nodiscard]] std::size_t size() const;

  [[nodiscard]] bool subset_of(const ColumnSet& other) const {
    if (first_ < other.first_ || end_ > other.end_) return empty();
    for (std::uint32_t index = first_; index < end_; ++index) {
      if ((word(index) & ~other.word(index)) != 0) return false;
    }
    return true;
  }

  [[nodiscard]] bool intersects(const ColumnSet& other) const {
    for (std::uint32_t index = std::max(first_, other.first_); index < std::min(end_, other.end_); ++index) {
      if ((word(index) & other.word(index)) != 0) return true;
    }
    return false;
  }

  /// Each call may copy the whole set; `of_all` unites many.
  [[nodiscard]] ColumnSet with(const ColumnSet& other, Arena& arena) const {
    if (empty() || other.empty()) return empty() ? other : *this;
    if (length() > 1 || first_ != other.first_ || end_ != other.end_) return with_other_words(other, arena);
    ColumnSet both = *this;
    both.bits_.one |= other.bits_.one;
    return both;
  }
  [[nodiscard]] ColumnSet without(const ColumnSet& other, Arena& arena) const;

  template <class Visit>
  void for_each(const Visit& visit) const {
    for (std::uint32_t index = first_; index < end_; ++index) {
      for (std::uint64_t rest = word(index); rest != 0; rest &= rest - 1) {
        visit((index * word_bits) + static_cast<ColumnId>(std::countr_zero(rest)));
      }
    }
  }

  friend bool operator==(const ColumnSet& one, const ColumnSet& other) {
    return one.subset_of(other) && other.subset_of(one);
  }

 private:
  static constexpr std::uint32_t word_bits = 64;
  static constexpr std::uint64_t bit(ColumnId column) { return std::uint64_t{1} << (column % word_bits); }

  [[nodiscard]] std::uint32_t length() const { return end_ - first_; }
  [[nodiscard]] const std::uint64_t* words() const { return length() > 1 ? bits_.many : &bits_.one; }
  /// `index` is from `first_` and before `end_`.
  [[nodiscard]] std::uint64_t word(std::uint32_t index) const { return words()[index - first_]; }

  [[nodiscard]] ColumnSet with_other_words(const ColumnSet& other, Arena& arena) const;

  /// Gives a set that has only its bounds the words between them, all zero.
  std::uint64_t* make_words(Arena& arena);

  /// The first and the last word have members. The empty set has both bounds at 0.
  std::uint32_t first_ = 0;
  std::uint32_t end_ = 0;
  union Bits {
    std::uint64_t one;
    const std::uint64_t* many;
  } bits_{.one = 0};
};

}  // namespace hintsight
