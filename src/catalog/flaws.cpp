#include "catalog/flaws.h"

#include <fmt/format.h>

#include <algorithm>

#include "text/names.h"

namespace hintsight {
namespace {

std::optional<std::string> flaw_of_partitions(const Partitioning& partitioning) {
  if (partitioning.count && partitioning.without_stats > partitioning.count) {
    return fmt::format("{} partitions are `without_stats`, but the `count` of all is {}", *partitioning.without_stats,
                       *partitioning.count);
  }
  if (partitioning.method != PartitionMethod::value || partitioning.columns.empty()) return std::nullopt;
  for (std::size_t index = 0; index < partitioning.partitions.size(); ++index) {
    const std::size_t values = partitioning.partitions[index].values.size();
    if (values == partitioning.columns.size()) continue;
    return fmt::format("partitions[{}] has {} `values` for {} partition `columns`", index, values,
                       partitioning.columns.size());
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> flaw_of(const Table& table) {
  if (trim(table.name).empty()) return "a table needs a name";
  if (std::ranges::any_of(table.columns, &std::string::empty, &Column::name)) return "a column needs a name";
  return table.partitioning.and_then(flaw_of_partitions);
}

std::optional<std::string> flaw_of(const View& view) {
  if (trim(view.sql).empty()) return "a view needs its query";
  return std::nullopt;
}

}  // namespace hintsight
