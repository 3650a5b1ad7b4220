#include "plan/column_set.h"

#include <algorithm>

namespace hintsight {

std::uint64_t* ColumnSet::make_words(Arena& arena) {
  if (length() <= 1) return &bits_.one;
  auto* words = arena.allocate<std::uint64_t>(length());
  std::fill_n(words, length(), 0);
  bits_.many = words;
  return words;
}

ColumnSet::ColumnSet(List<ColumnId> columns, Arena& arena) {
  if (columns.empty()) return;
  const auto [lowest, highest] = std::ranges::minmax(columns);
  first_ = lowest / word_bits;
  end_ = (highest / word_bits) + 1;
  std::uint64_t* words = make_words(arena);
  for (const ColumnId column : columns) words[(column / word_bits) - first_] |= bit(column);
}

std::size_t ColumnSet::size() const {
  std::size_t count = 0;
  for (std::uint32_t index = first_; index < end_; ++index) count += std::popcount(word(index));
  return count;
}

ColumnSet ColumnSet::with_other_words(const ColumnSet& other, Arena& arena) const {
  if (other.subset_of(*this)) return *this;
  if (subset_of(other)) return other;
  return of_all(arena, [&](const auto& add) {
    add(*this);
    add(other);
  });
}

ColumnSet ColumnSet::without(const ColumnSet& other, Arena& arena) const {
  if (!intersects(other)) return *this;
  const auto kept = [&](std::uint32_t index) {
    return index - other.first_ < other.length() ? word(index) & ~other.word(index) : word(index);
  };
  ColumnSet rest;
  rest.first_ = first_;
  rest.end_ = end_;
  while (rest.length() > 0 && kept(rest.first_) == 0) ++rest.first_;
  if (rest.length() == 0) return {};
  while (kept(rest.end_ - 1) == 0) --rest.end_;
  std::uint64_t* words = rest.make_words(arena);
  for (std::uint32_t index = rest.first_; index < rest.end_; ++index) words[index - rest.first_] = kept(index);
  return rest;
}

}  // namespace hintsight
