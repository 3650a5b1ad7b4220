#include "report/vocabulary.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

namespace hintsight {
namespace {

/// `names` are in the order of the enumeration, whose last value is `last`.
template <auto last, class... Names>
std::string_view spelling(decltype(last) value, Names... names) {
  static_assert(sizeof...(names) == std::to_underlying(last) + 1);
  return std::array{names...}[std::to_underlying(value)];
}

}  // namespace

std::string_view name_of(Status status) {
  return spelling<Status::misplaced>(status, "applied", "undetermined", "overridden", "inapplicable", "unresolved",
                                     "malformed", "unknown", "misplaced");
}

std::string_view name_of(Severity severity) { return spelling<Severity::error>(severity, "note", "warning", "error"); }

std::string_view name_of(Safety safety) { return spelling<Safety::unsafe>(safety, "safe", "unsafe"); }

std::string_view name_of(Side side) { return spelling<Side::right>(side, "left", "right"); }

std::string_view name_of(JoinType type) {
  return spelling<JoinType::left_single>(type, "inner", "left_outer", "right_outer", "full_outer", "left_semi",
                                         "right_semi", "left_anti", "right_anti", "existence", "left_single");
}

std::string_view name_of(JoinAlgorithm algorithm) {
  return spelling<JoinAlgorithm::cartesian>(algorithm, "hash", "sort_merge", "nested_loop", "cartesian");
}

std::string_view name_of(InputDistribution distribution) {
  return spelling<InputDistribution::gather>(distribution, "none", "broadcast", "hash", "partition", "random",
                                             "gather");
}

std::string_view name_of(ExchangeMethod method) {
  return spelling<ExchangeMethod::random_local>(method, "broadcast", "hash", "range", "round_robin", "single",
                                                "partition", "random", "random_local");
}

std::string_view name_of(NodeKind kind) {
  return spelling<NodeKind::other>(kind, "scan", "join", "exchange", "write", "filter", "project", "aggregate", "sort",
                                   "window", "union", "limit", "values", "coalesce", "other");
}

std::string spoken(std::string_view name) {
  std::string words{name};
  std::ranges::replace(words, '_', ' ');
  std::ranges::replace(words, '-', ' ');
  return words;
}

std::optional<Severity> severity_named(std::string_view name) {
  for (const Severity severity : {Severity::note, Severity::warning, Severity::error}) {
    if (name == name_of(severity)) return severity;
  }
  return std::nullopt;
}

std::string counted(std::size_t count, std::string_view noun) {
  const std::string_view ending = count == 1 ? "" : noun.ends_with('x') ? "es" : "s";
  return fmt::format("{} {}{}", fmt::group_digits(count), noun, ending);
}

}  // namespace hintsight
