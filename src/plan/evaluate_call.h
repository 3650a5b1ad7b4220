#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "plan/value.h"
#include "text/arena.h"

namespace hintsight {

/// `split(text, separator)[position]` as one call of the three, since a value cannot be an array.
inline constexpr std::string_view part_of_split = "split[]";

/// The functions and operators that filters on partition columns are made of. Nothing for any other.
std::optional<Value> evaluate_call(std::string_view name, std::span<const Value> arguments, DataType type,
                                   Arena& arena);

/// Nothing where the cast fails, since engines differ on whether that is null or an error.
std::optional<Value> cast_value(const Value& value, DataType type, Arena& arena);

}  // namespace hintsight
