#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <catch2/catch_test_macros.hpp>
#include <random>

#include "support/program.h"
#include "text/names.h"

namespace hintsight::test {
namespace {

constexpr std::string_view hinted_query =
    "SELECT /*+ BROADCAST(s) */ f.amount FROM sales f JOIN stores s USING (id);\n";
constexpr std::string_view bare_query = "SELECT f.amount FROM sales f JOIN stores s USING (id);\n";

TEST_CASE("blanks, comments and the order of statements are never a difference") {
  const Scratch scratch;
  std::mt19937 random(3);
  constexpr std::array hints{"", "/*+BROADCAST(b)*/", "/*+MERGE(a)*/", "/*+BROADCAST(nobody)*/", "/*+COALESCE(3)*/"};
  constexpr std::array gaps{" ", "\n", "\r\n\t", " /* a JOIN t1 */ ", " -- SELECT t2\n"};
  for (int round = 0; round < 10; ++round) {
    std::vector<std::string> statements(6);
    for (int count = 0; std::string& statement : statements) {
      statement = fmt::format("SELECT {} a.x FROM t{} a JOIN t{} b ON a.k = b.k WHERE a.n = {} ;",
                              hints[random() % hints.size()], random() % 3, random() % 3, count++);
    }
    scratch.write("old.sql", fmt::format("{}", fmt::join(statements, "\n")));
    std::ranges::shuffle(statements, random);
    std::string reformatted;
    for (const std::string& statement : statements) {
      for (const std::string_view word : split(statement, ' '))
        reformatted.append(word) += gaps[random() % gaps.size()];
    }
    const Ran ran = run("diff --dialect spark old.sql -", reformatted);
    CAPTURE(reformatted, ran.out);
    CHECK(ran.status == 0);
  }
}

TEST_CASE("trees are paired by path, and a statement is followed into another file") {
  const Scratch scratch;
  scratch.write("old/same.sql", "SELECT /*+ COALESCE(1) */ * FROM days;");
  scratch.write("new/renamed.sql", "SELECT /*+ COALESCE(1) */ * FROM days;");
  scratch.write("old/jobs/load.sql", hinted_query);
  scratch.write("new/jobs/load.sql", bare_query);
  scratch.write("old/gone.sql", "SELECT /*+ REPARTITION(9) */ visit FROM visits;");
  const Ran ran = run("diff old new");
  CHECK(ran.status == 1);
  CHECK(ran.out.contains("new/jobs/load.sql:1:1: hint lost: BROADCAST(s)"));
  CHECK(ran.out.contains("old/gone.sql:1:12: hint lost: REPARTITION(9)"));
  CHECK(ran.out.ends_with("3 differences: 2 in hints, 1 in plans.\n"));
}

TEST_CASE("each tree has its own configuration, and a copy without one borrows the other's") {
  const Scratch scratch;
  for (const std::string tree : {"old", "new", "copy"}) scratch.write(tree + "/load.sql", bare_query);
  for (const auto& [tree, size] : {std::pair{"old", "1 GB"}, {"new", "1 MB"}}) {
    scratch.write(fmt::format("{}/hintsight.toml", tree), "catalogs = [\"catalog.json\"]\n");
    scratch.write(fmt::format("{}/catalog.json", tree),
                  fmt::format(R"({{"tables": {{"stores": {{"bytes": "{}"}}}}}})", size));
  }
  CHECK(run("diff old new").out.contains("+ hash join, stores broadcast"));
  CHECK(run("diff copy new").status == 0);
  CHECK(run("diff copy/load.sql new/load.sql").status == 0);
}

TEST_CASE("names stay text in each format") {
  const Scratch scratch;
  scratch.write("old.sql", "SELECT /*+ BROADCAST(s) */ * FROM t JOIN `<script>\"|\n\x1B@x` s USING (id)");
  const auto report = [](std::string_view format) {
    return run(fmt::format("diff --dialect spark --format {} old.sql -", format),
               "SELECT * FROM t JOIN `<script>\"|\n\x1B@x` s USING (id)")
        .out;
  };
  CHECK(report("text").contains("t with <script>\"| \uFFFD@x\n"));
  CHECK(report("json").contains(R"("right":["<script>\"|\n\u001b@x"])"));
  CHECK(report("markdown").contains("| t with &lt;script&gt;\"\\| \uFFFD@&#8288;x |"));
}

}  // namespace
}  // namespace hintsight::test
