#include "hintsight/catalog.h"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <random>

#include "catalog/data_type.h"
#include "catalog/ddl.h"
#include "hintsight/error.h"
#include "syntax/parser.h"
#include "text/names.h"

namespace hintsight {
namespace {

using Catch::Matchers::ContainsSubstring;

Catalog catalog_of(std::initializer_list<std::string_view> files) {
  Catalog catalog;
  for (const std::string_view json : files) read_catalog_json(json, "c.json", catalog);
  return catalog;
}

std::shared_ptr<const Table> table_in(const Catalog& catalog, std::string_view name, std::string_view database = {}) {
  return catalog.find(split(name, '.'), database).table;
}

void run_ddl(std::string_view sql, Catalog& catalog) {
  const auto profile = load_profile("hive");
  ScriptParser parser(sql, *profile);
  Arena arena;
  while (const auto parsed = parser.next(arena)) {
    REQUIRE_FALSE(parsed->refusal);
    apply_ddl(parsed->statement, sql, {}, nullptr, catalog);
  }
}

TEST_CASE("a name is found by its last parts, unless several fit") {
  const Catalog catalog =
      catalog_of({R"({"tables": {"a.Sales": {"rows": 1}, "b.sales": {"rows": 2}, "a.shops": {"rows": 3}}})"});
  CHECK(table_in(catalog, "A.SALES")->rows == 1);
  CHECK(table_in(catalog, "sales", "b")->rows == 2);
  CHECK(table_in(catalog, "shops")->rows == 3);
  CHECK(table_in(catalog, "lake.a.shops")->rows == 3);
  CHECK_FALSE(table_in(catalog, "sales"));
  CHECK_FALSE(table_in(catalog, "b.shops"));
}

TEST_CASE("a later file wins field by field") {
  const Catalog catalog = catalog_of({
      R"({"tables": {"shops": {"rows": 5, "files": 2, "columns": [{"name": "id", "type": "int"}, {"name": "city"}]}}})",
      "\xEF\xBB\xBF"
      R"({"tables": {"a.shops": {"rows": -1, "bytes": "1.5 KB", "columns": [{"name": "ID", "distinct": 4e3}]}}})",
  });
  REQUIRE(catalog.entries().size() == 1);
  const Table& table = *table_in(catalog, "shops");
  CHECK(table.name == "a.shops");
  CHECK_FALSE(table.rows);
  CHECK(table.bytes == 1536);
  CHECK(table.files == 2);
  CHECK(table.columns.size() == 2);
  CHECK(table.column("id")->type == "int");
  CHECK(table.column("id")->distinct == 4000);
}

TEST_CASE("a bad catalog is refused with its file and field") {
  const auto [json, message] = GENERATE(table<std::string_view, std::string>({
      {R"({"tables": {"a.t": {"rowz": 1}}})", R"(c.json: tables."a.t".rowz: unknown field; did you mean `rows`?)"},
      {R"({"tables": {"t": {"rows": -2}}})", "tables.t.rows: -2 is negative"},
      {R"({"tables": {"t": {"rows": 9223372036854775808}}})", "past the largest count"},
      {R"({"tables": {"t": {"rows": 1.5}}})", "expected a whole number, found 1.5"},
      {R"({"tables": {"t": {"bytes": "9000 EB"}}})", "tables.t.bytes: expected a size"},
      {R"({"tables": {"t": {"columns": [{"type": "int"}]}}})", "tables.t.columns[0]: a column needs a `name`"},
      {R"({"tables": {"t": {"partitioning": {"count": 2, "without_stats": 3}}}})", "3 partitions are `without_stats`"},
      {R"({"tables": {"t": {}, "T": {}}})", "named twice"},
      {R"({"tables": []})", "tables: expected an object, found an array"},
      {R"({"version": 2})", "version: expected 1"},
      {"{\n\"tables\": }", "c.json: not valid JSON: parse error at line 2"},
  }));
  CHECK_THROWS_WITH(catalog_of({json}), ContainsSubstring(message));
}

TEST_CASE("a damaged catalog is read or refused, and nothing else") {
  const std::string whole = R"({"tables": {"t": {"rows": 10, "bytes": "1 KB", "columns": [{"name": "d", "min": 1,
      "top_values": [{"value": null, "rows": 3}]}], "partitioning": {"columns": ["d"], "partitions": [{"values": [1]}]}}}})";
  std::mt19937 random(7);
  int refused = 0;
  for (int round = 0; round < 500; ++round) {
    std::string damaged = whole;
    damaged[random() % damaged.size()] = whole[random() % whole.size()];
    try {
      catalog_of({damaged});
    } catch (const UsageError& error) {
      REQUIRE(std::string_view{error.what()}.starts_with("c.json: "));
      ++refused;
    }
  }
  CHECK(refused > 0);
}

TEST_CASE("one statistic is laid over the catalog") {
  Catalog catalog = catalog_of({R"({"tables": {"a.shops": {"rows": 5, "columns": [{"name": "id"}]}}})"});
  for (const std::string_view given : {"shops.bytes=5MB", "shops.id.distinct=4", "b.other.k.nulls = 2"})
    set_statistic(given, catalog);
  CHECK(table_in(catalog, "a.shops")->rows == 5);
  CHECK(table_in(catalog, "a.shops")->bytes == 5 * 1024 * 1024);
  CHECK(table_in(catalog, "a.shops")->column("id")->distinct == 4);
  CHECK(table_in(catalog, "b.other")->column("k")->nulls == 2);
  CHECK_FALSE(table_in(catalog, "b.other")->has_all_columns());
  CHECK_THROWS_WITH(set_statistic("shops.byts=1", catalog), ContainsSubstring("did you mean `bytes`"));
  CHECK_THROWS_WITH(set_statistic("shops.city.nulls=1", catalog), ContainsSubstring("has no column `city`"));
  CHECK_THROWS_WITH(set_statistic("rows=1", catalog), ContainsSubstring("expected TABLE.FIELD=VALUE"));
}

TEST_CASE("a script's DDL stays in its layer, and keeps the statistics") {
  const Catalog base =
      catalog_of({R"({"tables": {"a.shops": {"rows": 5, "columns": [{"name": "id", "distinct": 5}]}, "gone": {}}})"});
  Catalog layer(&base);
  run_ddl(
      "DROP TABLE shops; DROP TABLE gone;"
      "CREATE TABLE shops (id BIGINT) PARTITIONED BY (day DATE) STORED AS TEXTFILE TBLPROPERTIES ('totalSize'='70');"
      "CREATE TABLE twin LIKE shops",
      layer);
  const Table& shops = *table_in(layer, "shops");
  CHECK(shops.rows == 5);
  CHECK(shops.bytes == 70);
  CHECK(shops.format == "text");
  CHECK(shops.column("id")->distinct == 5);
  CHECK(shops.column("day")->type == "DATE");
  CHECK(table_in(layer, "twin")->columns.size() == 2);
  CHECK_FALSE(table_in(layer, "twin")->rows);
  CHECK_FALSE(table_in(layer, "gone"));
  CHECK(table_in(base, "gone"));
}

TEST_CASE("types are read as each dialect spells them") {
  const auto [written, usual] = GENERATE(table<std::string_view, std::string_view>({
      {"VARCHAR2(30 CHAR)", "string"},
      {"NUMBER(12, 2)", "decimal(12,2)"},
      {"bigint unsigned", "bigint"},
      {"TIMESTAMP(6) WITH TIME ZONE", "timestamp"},
      {"double precision", "double"},
      {"ARRAY<int>", "array<int>"},
      {"geometry", ""},
  }));
  CHECK(type_name(parse_type(written)) == usual);
}

TEST_CASE("a struct is taken apart at its own commas") {
  const auto members = members_of(parse_type("struct<`a,b`: decimal(9,2), c map<string,int>>"));
  REQUIRE(members.size() == 2);
  CHECK(members[0].first == "a,b");
  CHECK(members[0].second.scale == 2);
  CHECK(members[1].second.kind == TypeKind::map);
}

}  // namespace
}  // namespace hintsight
