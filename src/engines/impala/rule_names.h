#pragma once

#include <string_view>

/// The lint rules that report what this engine finds.
namespace hintsight::impala::rule {
inline constexpr std::string_view hint_lost = "join-hint-lost";
inline constexpr std::string_view inverted = "broadcast-hint-inverted";
inline constexpr std::string_view one_node = "hint-on-one-node";
}  // namespace hintsight::impala::rule
