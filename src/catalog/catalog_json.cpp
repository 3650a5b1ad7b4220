#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <unordered_map>
#include <unordered_set>

#include "catalog/flaws.h"
#include "catalog/json_field.h"
#include "catalog/spellings.h"
#include "hintsight/catalog.h"
#include "hintsight/error.h"
#include "text/names.h"

namespace hintsight {
namespace {

using nlohmann::json;

/// A list that replaces any earlier one whole. `read` sets one field of one item.
template <class Item>
std::vector<Item> read_list(const JsonField& array, void (*read)(const JsonField&, Item&)) {
  std::vector<Item> items;
  items.reserve(array.array().size());
  for_each_item(array, [&](const JsonField& object) {
    Item& item = items.emplace_back();
    for_each_field(object, [&](const JsonField& field) { read(field, item); });
  });
  return items;
}

/// An object that is laid over any earlier one; null takes that away.
template <class Part>
void read_part(const JsonField& object, std::optional<Part>& part, void (*read)(const JsonField&, Part&)) {
  if (object.value().is_null()) return part.reset();
  if (!part) part.emplace();
  for_each_field(object, [&](const JsonField& field) { read(field, *part); });
}

// clang-format off
void read_top_value(const JsonField& field, TopValue& top) {
  if (field.is("value")) top.value = field.scalar();
  else if (field.is("rows")) top.rows = field.count().value_or(0);
  else field.refuse_key({"value", "rows"});
}

void read_column(const JsonField& field, Column& column) {
  if (field.is("name")) column.name = field.text();
  else if (field.is("type")) column.type = field.scalar().value_or("");
  else if (field.is("distinct")) column.distinct = field.count();
  else if (field.is("nulls")) column.nulls = field.count();
  else if (field.is("avg_length")) column.avg_length = field.amount();
  else if (field.is("max_length")) column.max_length = field.count();
  else if (field.is("min")) column.min = field.scalar();
  else if (field.is("max")) column.max = field.scalar();
  else if (field.is("nullable")) column.nullable = field.flag();
  else if (field.is("top_values")) column.top_values = read_list(field, read_top_value);
  else field.refuse_key({"name", "type", "nullable", "distinct", "nulls", "avg_length", "max_length", "min", "max",
                         "top_values"});
}

void read_index(const JsonField& field, Index& index) {
  if (field.is("name")) index.name = field.text();
  else if (field.is("columns")) index.columns = field.names();
  else if (field.is("unique")) index.unique = field.flag();
  else field.refuse_key({"name", "columns", "unique"});
}

void read_partition(const JsonField& field, Partition& partition) {
  if (field.is("rows")) partition.rows = field.count();
  else if (field.is("bytes")) partition.bytes = field.size();
  else if (field.is("files")) partition.files = field.count();
  else if (!field.is("values")) field.refuse_key({"values", "rows", "bytes", "files"});
  else for_each_item(field, [&](const JsonField& value) { partition.values.push_back(value.scalar()); });
}

void read_bucketing(const JsonField& field, Bucketing& bucketing) {
  if (field.is("columns")) bucketing.columns = field.names();
  else if (field.is("count")) bucketing.count = field.count().value_or(0);
  else if (field.is("sorted_by")) bucketing.sorted_by = field.names();
  else field.refuse_key({"columns", "count", "sorted_by"});
}

PartitionMethod read_method(const JsonField& field) {
  const auto method = parse_partition_method(field.text());
  if (!method) field.refuse_kind("value, hash, key, range or list");
  return *method;
}

void read_partitioning(const JsonField& field, Partitioning& partitioning) {
  if (field.is("method")) partitioning.method = read_method(field);
  else if (field.is("columns")) partitioning.columns = field.names();
  else if (field.is("count")) partitioning.count = field.count();
  else if (field.is("without_stats")) partitioning.without_stats = field.count();
  else if (field.is("partitions")) partitioning.partitions = read_list(field, read_partition);
  else field.refuse_key({"method", "columns", "count", "without_stats", "partitions"});
}
// clang-format on

/// Columns are matched by name with those of earlier files; new ones follow them.
void read_columns(const JsonField& array, std::vector<Column>& columns) {
  std::unordered_map<std::string, std::size_t> earlier;
  for (std::size_t index = 0; index < columns.size(); ++index) earlier.emplace(lower(columns[index].name), index);
  columns.reserve(columns.size() + array.array().size());
  for_each_item(array, [&](const JsonField& object) {
    auto match = earlier.end();
    if (!earlier.empty() && object.object().contains("name")) {
      match = earlier.find(lower(JsonField{object.value()["name"], object, "name"}.text()));
    }
    Column& column = match == earlier.end() ? columns.emplace_back() : columns[match->second];
    for_each_field(object, [&](const JsonField& field) { read_column(field, column); });
    if (column.name.empty()) object.refuse("a column needs a `name`");
  });
}

void read_options(const JsonField& object, Table& table) {
  for_each_field(object, [&](const JsonField& field) {
    std::erase_if(table.options, [&](const auto& option) { return same_name(option.first, field.key()); });
    if (const auto value = field.scalar()) table.options.emplace_back(field.key(), *value);
  });
}

// clang-format off
void read_table(const JsonField& field, Table& table) {
  if (field.is("rows")) table.rows = field.count();
  else if (field.is("bytes")) table.bytes = field.size();
  else if (field.is("files")) table.files = field.count();
  else if (field.is("format")) table.format = format_name(field.scalar().value_or(""));
  else if (field.is("columns")) read_columns(field, table.columns);
  else if (field.is("primary_key")) table.primary_key = field.names();
  else if (field.is("indexes")) table.indexes = read_list(field, read_index);
  else if (field.is("partitioning")) read_part(field, table.partitioning, read_partitioning);
  else if (field.is("subpartitioning")) read_part(field, table.subpartitioning, read_partitioning);
  else if (field.is("bucketing")) read_part(field, table.bucketing, read_bucketing);
  else if (field.is("options")) read_options(field, table);
  else if (field.is("from_ddl")) table.from_ddl = field.flag();
  else if (field.is("more_columns")) table.more_columns = field.flag();
  else field.refuse_key({"rows", "bytes", "files", "format", "columns", "primary_key", "indexes", "partitioning",
                         "subpartitioning", "bucketing", "options", "from_ddl", "more_columns"});
}

void read_view(const JsonField& field, View& view) {
  if (field.is("sql")) view.sql = field.text();
  else if (field.is("columns")) view.columns = field.names();
  else field.refuse_key({"sql", "columns"});
}
// clang-format on

void refuse_flawed(const JsonField& place, const auto& table_or_view) {
  if (const auto flaw = flaw_of(table_or_view)) place.refuse(*flaw);
}

/// `stores` in one file and `retail.stores` in another are one table; in the same file they are two.
void read_tables(const JsonField& object, Catalog& catalog) {
  std::unordered_set<std::string> own_names;
  for_each_field(object, [&](const JsonField& entry) {
    if (trim(entry.key()).empty()) entry.refuse("a table needs a name");
    if (!own_names.insert(lower(entry.key())).second) entry.refuse("named twice: names ignore case");
  });

  // All are looked up first, since a table of this file must not be taken for an earlier one.
  std::vector<std::shared_ptr<const Table>> extended;
  extended.reserve(own_names.size());
  for_each_field(object, [&](const JsonField& entry) {
    auto earlier = catalog.find(split(entry.key(), '.')).table;
    const bool extends =
        earlier && (same_name(earlier->name, entry.key()) || !own_names.contains(lower(earlier->name)));
    extended.push_back(extends ? std::move(earlier) : nullptr);
  });
  for (const auto& earlier : extended) {
    if (earlier) catalog.remove(earlier->name);
  }
  auto next = extended.begin();
  for_each_field(object, [&](const JsonField& entry) {
    const std::shared_ptr<const Table>& earlier = *next++;
    Table table = earlier ? *earlier : Table{};
    if (entry.key().size() > table.name.size()) table.name = entry.key();
    const bool was_counted = earlier && !earlier->from_ddl;
    const bool was_complete = table.has_all_columns();
    table.from_ddl = false;
    if (entry.object().contains("columns")) table.more_columns = false;
    for_each_field(entry, [&](const JsonField& field) { read_table(field, table); });
    if (was_counted) table.from_ddl = false;
    if (was_complete) table.more_columns = false;
    refuse_flawed(entry, table);
    catalog.put(std::move(table));
  });
}

void read_views(const JsonField& object, Catalog& catalog) {
  for_each_field(object, [&](const JsonField& entry) {
    View view{.name = std::string{entry.key()}};
    if (entry.value().is_object()) {
      for_each_field(entry, [&](const JsonField& field) { read_view(field, view); });
    } else {
      view.sql = entry.text();
    }
    refuse_flawed(entry, view);
    catalog.put(std::move(view));
  });
}

/// `fields` is what follows the table's name in `--stat`.
void assign_statistic(std::span<const std::string_view> fields, const JsonField& assignment, Table& table) {
  const std::string key = lower(fields.back());
  const JsonField field{assignment.value(), assignment, key};
  if (fields.size() == 1) {
    if (key != "rows" && key != "bytes" && key != "files" && key != "format") {
      field.refuse_key({"rows", "bytes", "files", "format"});
    }
    read_table(field, table);
    // Giving one figure says nothing of the others, but calling the rows or bytes unknown does.
    if ((key == "rows" && !table.rows) || (key == "bytes" && !table.bytes)) table.from_ddl = false;
  } else if (same_name(fields.front(), "partitioning")) {
    if (key != "count" && key != "without_stats") field.refuse_key({"count", "without_stats"});
    read_partitioning(field, table.partitioning ? *table.partitioning : table.partitioning.emplace());
    if (key == "without_stats") table.from_ddl = false;
  } else {
    const Column* known = table.column(fields.front());
    if (table.columns.empty()) table.more_columns = true;
    if (known == nullptr && table.has_all_columns()) {
      assignment.refuse(fmt::format("`{}` has no column `{}`", table.name, fields.front()));
    }
    read_column(field, known == nullptr ? table.columns.emplace_back(std::string{fields.front()})
                                        : table.columns[known - table.columns.data()]);
  }
  refuse_flawed(assignment, table);
}

bool is_column_statistic(std::string_view key) {
  constexpr std::array<std::string_view, 9> keys{"distinct", "nulls", "avg_length", "max_length",   "min",
                                                 "max",      "type",  "count",      "without_stats"};
  return nearest_name(key, keys).has_value();
}

}  // namespace

void read_catalog_json(std::string_view text, std::string_view origin, Catalog& catalog) {
  const json document = parse_document(text, origin);
  for_each_field(JsonField{document, origin}, [&](const JsonField& field) {
    if (field.is("tables")) {
      read_tables(field, catalog);
    } else if (field.is("views")) {
      read_views(field, catalog);
    } else if (field.is("version")) {
      if (field.count() != 1) field.refuse_kind("1, the only version there is");
    } else if (!field.is("$schema")) {
      field.refuse_key({"version", "tables", "views"});
    }
  });
}

void set_statistic(std::string_view assignment, Catalog& catalog) {
  const std::size_t equals = std::min(assignment.find('='), assignment.size());
  const json value = trim(assignment.substr(std::min(equals + 1, assignment.size())));
  const std::string origin = fmt::format("--stat {}", assignment);
  const JsonField place{value, origin};

  const std::vector<std::string_view> parts = split(trim(assignment.substr(0, equals)), '.');
  const std::size_t field_count = !parts.empty() && is_column_statistic(parts.back()) ? 2 : 1;
  if (place.text().empty() || parts.size() <= field_count || std::ranges::contains(parts, std::string_view{})) {
    place.refuse("expected TABLE.FIELD=VALUE or TABLE.COLUMN.FIELD=VALUE, as in stores.bytes=5MB");
  }
  const auto name = std::span{parts}.first(parts.size() - field_count);
  const Catalog::Entry entry = catalog.find(name);
  if (entry.view) place.refuse(fmt::format("`{}` is a view, which has no statistics", entry.view->name));
  Table table = entry.table ? *entry.table : Table{.name = fmt::format("{}", fmt::join(name, ".")), .from_ddl = true};
  assign_statistic(std::span{parts}.last(field_count), place, table);
  catalog.put(std::move(table));
}

}  // namespace hintsight
