#pragma once

#include <string_view>

/// The lint rules that report what this engine finds.
namespace hintsight::hive::rule {
inline constexpr std::string_view discarded = "hive-discards-hint";
}  // namespace hintsight::hive::rule
