#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "hintsight/catalog.h"

namespace hintsight {

/// In the order of `PartitionMethod`.
inline constexpr std::array<std::string_view, 5> partition_method_names{"value", "hash", "key", "range", "list"};

std::optional<PartitionMethod> parse_partition_method(std::string_view name);

/// A file format or data source under its short name: `TEXTFILE` is `text`, `org.apache.spark.sql.jdbc` is `jdbc`.
std::string format_name(std::string_view written);

/// `format` is such a short name.
constexpr bool is_columnar(std::string_view format) { return format == "parquet" || format == "orc"; }

}  // namespace hintsight
