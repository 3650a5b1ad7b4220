#include "catalog/table_properties.h"

#include <algorithm>
#include <array>
#include <utility>

#include "profile/profile.h"
#include "text/names.h"

namespace hintsight {
namespace {

/// Spark's own come first, then the metastore's, then those of a Glue crawler.
constexpr auto figure_keys = std::to_array<std::pair<std::string_view, Count Partition::*>>({
    {"spark.sql.statistics.numRows", &Partition::rows},
    {"spark.sql.statistics.totalSize", &Partition::bytes},
    {"numRows", &Partition::rows},
    {"totalSize", &Partition::bytes},
    {"numFiles", &Partition::files},
    {"recordCount", &Partition::rows},
    {"sizeKey", &Partition::bytes},
    {"objectCount", &Partition::files},
});

}  // namespace

bool heeds_spark_properties(const Profile* engine) {
  return engine == nullptr || engine->setting("spark.sql.autoBroadcastJoinThreshold") != nullptr;
}

bool is_figure_key(std::string_view key) {
  return std::ranges::any_of(figure_keys, [&](const auto& figure) { return same_name(figure.first, key); });
}

Partition figures_among(const FindCount& find, const Profile* engine) {
  Partition figures;
  for (const auto& [key, field] : figure_keys) {
    if (figures.*field || (key.starts_with(spark_property_prefix) && !heeds_spark_properties(engine))) continue;
    figures.*field = find(key).value_or(Count{});
  }
  return figures;
}

void take_figures(const FindCount& find, const Profile* engine, Table& table) {
  const Partition figures = figures_among(find, engine);
  if (figures.rows || find("numRows")) {
    table.rows = figures.rows;
    // The partitions may have counts, though the table has none.
    if (!figures.rows && !table.partitioning) table.from_ddl = false;
  }
  if (figures.bytes) table.bytes = figures.bytes;
  if (figures.files) table.files = figures.files;
}

}  // namespace hintsight
