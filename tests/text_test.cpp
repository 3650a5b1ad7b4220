#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <nlohmann/json.hpp>
#include <random>

#include "report/escaping.h"
#include "text/edits.h"
#include "text/names.h"
#include "text/positions.h"
#include "text/utf8.h"

namespace hintsight {
namespace {

std::vector<Edit> random_edits(std::size_t size, std::mt19937& random) {
  std::vector<Edit> edits;
  for (std::uint32_t at = random() % 4; at <= size; at += random() % 6) {
    const auto end = static_cast<std::uint32_t>(std::min<std::size_t>(at + random() % 3, size));
    edits.push_back({{at, end}, std::string(random() % 4, static_cast<char>('A' + random() % 26))});
    at = end;
  }
  return edits;
}

TEST_CASE("positions count characters, whatever ends the lines") {
  struct Unit {
    std::string_view text;
    bool ends_line = false;
  };
  const std::array<Unit, 8> units{{{"a"}, {"é"}, {"表"}, {"🙂"}, {"\xFF"}, {"\n", true}, {"\r\n", true}, {"\r", true}}};
  std::mt19937 random(1);
  std::string text;
  std::vector<std::pair<std::size_t, Position>> expected;
  Position position;
  for (int count = 0; count < 3000; ++count) {
    const Unit& unit = units[random() % (random() % 40 == 0 ? 8 : 5)];
    if (unit.text == "\n" && text.ends_with('\r')) continue;
    expected.emplace_back(text.size(), position);
    text += unit.text;
    position = unit.ends_line ? Position{position.line + 1, 1} : Position{position.line, position.column + 1};
  }
  expected.emplace_back(text.size(), position);
  std::ranges::shuffle(expected, random);
  Positions positions(text);
  for (const auto& [offset, wanted] : expected) REQUIRE(positions[offset] == wanted);
}

TEST_CASE("a line is cut between characters") {
  const std::string_view text = "one\r\n表表表表\nlast";
  CHECK(text_at(text, line_around(text, 1)) == "one");
  CHECK(text_at(text, line_around(text, 11, 4)) == "表表表");
  CHECK(text_at(text, line_around(text, text.size())) == "last");
}

TEST_CASE("composed edits do what both lists do in turn") {
  std::mt19937 random(2);
  const std::string text = "abcdefghijklmnopqrstuvwxyz";
  for (int count = 0; count < 2000; ++count) {
    const std::vector<Edit> first = random_edits(text.size(), random);
    const std::string between = apply_edits(text, first);
    const std::vector<Edit> second = random_edits(between.size(), random);
    const std::vector<Edit> composed = compose_edits(text, first, second);
    REQUIRE(in_text_order(composed) == composed);
    REQUIRE(apply_edits(text, composed) == apply_edits(between, second));
  }
}

TEST_CASE("a span is traced back through edits") {
  const std::vector<Edit> edits{{{2, 4}, "XYZW"}, {{6, 8}, ""}};  // abcdefghij becomes abXYZWefij.
  CHECK(span_before(edits, {0, 2}) == Span{0, 2});
  CHECK(span_before(edits, {3, 5}) == Span{2, 4});
  CHECK(span_before(edits, {6, 8}) == Span{4, 6});
  CHECK(span_before(edits, {8, 10}) == Span{8, 10});
}

TEST_CASE("edits that overlap are refused") {
  CHECK_FALSE(in_text_order({{{3, 6}, "a"}, {{0, 4}, "b"}}));
  CHECK(in_text_order({{{3, 6}, "a"}, {{0, 3}, "b"}}).value().front().text == "b");
}

TEST_CASE("any bytes make a JSON string, and UTF-8 comes through unchanged") {
  CHECK(nlohmann::json::parse(json_string("\"\\\n\t\x01é🙂")) == "\"\\\n\t\x01é🙂");
  CHECK(json_string("\xC0\xAF\xED\xA0\x80") == "\"\uFFFD\uFFFD\uFFFD\uFFFD\uFFFD\"");
  std::mt19937 random(3);
  for (int count = 0; count < 2000; ++count) {
    std::string bytes(random() % 12, ' ');
    for (char& byte : bytes) byte = static_cast<char>(random() | (random() % 2 << 7));
    REQUIRE(nlohmann::json::accept(json_string(bytes)));
  }
}

TEST_CASE("the nearest name is the first with the fewest slips, of which a longer name may have more") {
  const std::vector<std::string_view> names{"MERGE", "BROADCASTJOIN", "BROADCAST", "REPARTITION"};
  CHECK(nearest_name("mrege", names) == "MERGE");
  CHECK(nearest_name("merg", names) == "MERGE");
  CHECK(nearest_name("braodcats", names) == "BROADCAST");
  CHECK(nearest_name("broadcastjoi", names) == "BROADCASTJOIN");
  CHECK(nearest_name("xreparttion", names) == "REPARTITION");
  CHECK_FALSE(nearest_name("marga", names));
  CHECK_FALSE(nearest_name("partitoin", names));
}

}  // namespace
}  // namespace hintsight
