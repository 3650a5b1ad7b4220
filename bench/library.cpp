// Times one stage of the library over a set of queries, with everything already loaded.
//
//     hintsight_bench_library parse|lint|explain DIALECT PASSES CATALOG.json QUERY.sql...
//
// Prints each query's best CPU time in microseconds, one to a line. bench/benchmark.py runs it.

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <exception>
#include <fstream>
#include <functional>
#include <limits>
#include <span>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "cpu_time.h"
#include "hintsight/lint.h"
#include "syntax/parser.h"

namespace {

using Stage = std::function<void(const std::string& sql)>;

std::string text_of(const std::string& path) {
  const std::ifstream file{path, std::ios::binary};
  if (!file) throw std::runtime_error("cannot read " + path);
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

/// A statement that is refused costs less than one that is planned, and would flatter the figures.
void require_accepted(const std::string& path, const std::string& sql, const hintsight::Options& options) {
  for (const hintsight::Statement& statement : hintsight::analyze(sql, options).statements) {
    if (statement.refusal) throw std::runtime_error(path + ": " + statement.refusal->message);
  }
}

Stage stage_named(const std::string& name, hintsight::Options options) {
  if (name == "lint") return [options](const std::string& sql) { hintsight::lint(sql, options); };
  if (name == "explain") {
    options.detail = hintsight::Detail::explain;
    return [options](const std::string& sql) { hintsight::analyze(sql, options); };
  }
  if (name != "parse") throw std::runtime_error("no stage is called " + name);
  // The public API has no parser of its own, since a tree without its analysis is of no use to a caller.
  return [profile = hintsight::load_profile(options.dialect)](const std::string& sql) {
    hintsight::Arena arena;
    hintsight::ScriptParser parser{sql, *profile};
    while (parser.next(arena)) arena.clear();
  };
}

/// bench/instructions.py counts from the end of one call of this to the end of the next.
[[gnu::noinline]] void make_pass(const Stage& stage, std::span<const std::string> queries, std::span<double> best) {
  for (std::size_t index = 0; index < queries.size(); ++index) {
    const double start = cpu_microseconds();
    stage(queries[index]);
    best[index] = std::min(best[index], cpu_microseconds() - start);
  }
}

void run(std::span<const std::string> arguments) {
  if (arguments.size() < 5) throw std::runtime_error("arguments: STAGE DIALECT PASSES CATALOG.json QUERY.sql...");
  hintsight::Catalog catalog;
  hintsight::read_catalog_json(text_of(arguments[3]), arguments[3], catalog);
  const hintsight::Options options{.dialect = arguments[1], .catalog = &catalog};
  const Stage stage = stage_named(arguments[0], options);
  std::vector<std::string> queries;
  for (const std::string& path : arguments.subspan(4))
    require_accepted(path, queries.emplace_back(text_of(path)), options);

  std::vector<double> best(queries.size(), std::numeric_limits<double>::infinity());
  for (int pass = std::stoi(arguments[2]); pass > 0; --pass) make_pass(stage, queries, best);
  for (const double microseconds : best) fmt::println("{:.2f}", microseconds);
}

}  // namespace

int main(int count, char** arguments) {
  try {
    run(std::vector<std::string>(arguments + 1, arguments + count));
    return 0;
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    std::fputc('\n', stderr);
    return 2;
  }
}
