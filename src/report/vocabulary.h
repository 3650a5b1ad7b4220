#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "hintsight/analysis.h"

/// The words that reports use. `name_of` gives the spellings of the JSON format.
namespace hintsight {

std::string_view name_of(Status status);
std::string_view name_of(Severity severity);
std::string_view name_of(Safety safety);
std::string_view name_of(Side side);
std::string_view name_of(JoinType type);
std::string_view name_of(JoinAlgorithm algorithm);
std::string_view name_of(InputDistribution distribution);
std::string_view name_of(ExchangeMethod method);
std::string_view name_of(NodeKind kind);

/// `left outer` for `left_outer`, `hint lost` for `hint-lost`.
std::string spoken(std::string_view name);

/// Nothing for any other word, such as `off` or `never`.
std::optional<Severity> severity_named(std::string_view name);

/// `1 hint`, `2,000 hints`.
std::string counted(std::size_t count, std::string_view noun);

}  // namespace hintsight
