#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hintsight {

constexpr char ascii_lower(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter + ('a' - 'A')) : letter;
}

/// SQL names ignore the case of ASCII letters.
constexpr bool same_name(std::string_view one, std::string_view other) {
  return std::ranges::equal(one, other, [](char a, char b) { return a == b || ascii_lower(a) == ascii_lower(b); });
}

/// Equal for names that are the same.
std::uint32_t hash_of_name(std::string_view name);

/// Every template variable reaches the parser as `${...}`, alone or as part of a name or string.
constexpr bool has_placeholder(std::string_view text) { return text.contains("${"); }

std::string lower(std::string_view text);
std::string upper(std::string_view text);
std::string_view trim(std::string_view text);
/// Empty text has no parts.
std::vector<std::string_view> split(std::string_view text, char separator);

/// The candidate that `name` is most likely a misspelling of, if any is close enough.
std::optional<std::string_view> nearest_name(std::string_view name, std::span<const std::string_view> candidates);

}  // namespace hintsight
