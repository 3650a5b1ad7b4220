#include "text/names.h"

#include <cstring>
#include <ranges>

namespace hintsight {
namespace {

/// Insertions, deletions, substitutions and swaps of neighbours each count as one slip. Letter case does not.
bool is_within_slips(std::string_view one, std::string_view other, std::size_t slips) {
  const auto [own, others] = std::ranges::mismatch(one, other, {}, ascii_lower, ascii_lower);
  one = {own, one.end()};
  other = {others, other.end()};
  if (one.empty() || other.empty()) return one.size() + other.size() <= slips;
  if (slips == 0 || std::max(one.size(), other.size()) - std::min(one.size(), other.size()) > slips) return false;
  const auto after = [&](std::size_t own_letters, std::size_t other_letters) {
    return is_within_slips(one.substr(own_letters), other.substr(other_letters), slips - 1);
  };
  const bool swapped = one.size() > 1 && other.size() > 1 && ascii_lower(one[0]) == ascii_lower(other[1]) &&
                       ascii_lower(one[1]) == ascii_lower(other[0]);
  return after(1, 1) || after(1, 0) || after(0, 1) || (swapped && after(2, 2));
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
  const auto is_blank = [](char letter) { return letter == ' ' || letter == '\t' || letter == '\r' || letter == '\n'; };
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (const auto part : std::views::split(text, separator)) parts.emplace_back(part);
  return parts;
}

std::optional<std::string_view> nearest_name(std::string_view name, std::span<const std::string_view> candidates) {
  // Short names differ by a letter on purpose: `a` is no misspelling of `b`.
  const std::size_t tolerated = std::min<std::size_t>(name.size() / 4, 3);
  for (std::size_t slips = 0; slips <= tolerated; ++slips) {
    for (const std::string_view candidate : candidates) {
      if (is_within_slips(name, candidate, slips)) return candidate;
    }
  }
  return std::nullopt;
}

}  // namespace hintsight
