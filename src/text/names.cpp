#include "text/names.h"

#include <array>
#include <cstring>
#include <numeric>
#include <ranges>

namespace hintsight {
namespace {

/// Insertions, deletions, substitutions and swaps of neighbours each count as one slip.
std::size_t slips_between(std::string_view one, std::string_view other) {
  std::array<std::vector<std::size_t>, 3> rows;
  rows.fill(std::vector<std::size_t>(other.size() + 1));
  auto& [before_last, last, row] = rows;
  std::ranges::iota(row, 0);
  for (std::size_t i = 1; i <= one.size(); ++i) {
    std::ranges::rotate(rows, rows.begin() + 1);
    row[0] = i;
    for (std::size_t j = 1; j <= other.size(); ++j) {
      row[j] = std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + (one[i - 1] == other[j - 1] ? 0 : 1)});
      const bool swapped = i > 1 && j > 1 && one[i - 1] == other[j - 2] && one[i - 2] == other[j - 1];
      if (swapped) row[j] = std::min(row[j], before_last[j - 2] + 1);
    }
  }
  return row.back();
}

}  // namespace

std::uint32_t hash_of_name(std::string_view name) {
  constexpr std::uint64_t case_bits = 0x2020'2020'2020'2020;
  std::uint64_t hash = name.size();
  const auto mix = [&](std::uint64_t letters) {
    hash = (hash ^ (letters | case_bits)) * 0x9E37'79B9'7F4A'7C15;
    hash ^= hash >> 32U;
  };
  std::uint64_t letters = 0;
  if (name.size() < sizeof letters) {
    for (const char letter : name) letters = (letters << 8U) | static_cast<unsigned char>(letter);
    mix(letters);
  } else {
    for (std::size_t at = 0; at < name.size(); at += sizeof letters) {
      std::memcpy(&letters, &name[std::min(at, name.size() - sizeof letters)], sizeof letters);
      mix(letters);
    }
  }
  mix(0);  // The last letters have yet to reach the low bits.
  return static_cast<std::uint32_t>(hash);
}

std::string lower(std::string_view text) {
  std::string result(text);
  for (char& letter : result) letter = ascii_lower(letter);
  return result;
}

std::string upper(std::string_view text) {
  std::string result(text);
  for (char& letter : result) {
    if (letter >= 'a' && letter <= 'z') letter = static_cast<char>(letter - ('a' - 'A'));
  }
  return result;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const std::size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (const auto part : std::views::split(text, separator)) parts.emplace_back(part);
  return parts;
}

std::optional<std::string_view> nearest_name(std::string_view name, std::span<const std::string_view> candidates) {
  // Short names differ by a letter on purpose: `a` is no misspelling of `b`.
  const std::size_t tolerated = std::min<std::size_t>(name.size() / 4, 3);
  const std::string wanted = lower(name);
  std::optional<std::string_view> nearest;
  std::size_t fewest = tolerated + 1;
  for (const std::string_view candidate : candidates) {
    if (candidate.size() > name.size() + tolerated || name.size() > candidate.size() + tolerated) continue;
    const std::size_t slips = slips_between(wanted, lower(candidate));
    if (slips < fewest) {
      fewest = slips;
      nearest = candidate;
    }
  }
  return nearest;
}

}  // namespace hintsight
