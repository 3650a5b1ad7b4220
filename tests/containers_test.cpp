#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <random>
#include <set>
#include <string>

#include "plan/column_set.h"
#include "text/indexed_list.h"

namespace hintsight {

TEST_CASE("an indexed list finds what a search from its start finds, as it grows") {
  std::mt19937 random{7};
  Arena arena;
  const auto some_name = [&] {
    const std::string name = std::string(random() % 20, random() % 2 == 0 ? 'a' : 'A') + std::to_string(random() % 30);
    return arena.text(name);
  };
  IndexedList<std::string_view, std::identity{}, ByName> names(arena);
  for (int round = 0; round < 1000; ++round) {
    names.push_back(some_name());
    const std::string_view wanted = some_name();
    const auto* first = std::ranges::find_if(names, [&](std::string_view name) { return same_name(name, wanted); });
    REQUIRE(names.find(wanted) == (first == names.end() ? nullptr : first));
    const auto* exact = std::ranges::find(names, wanted);
    const auto is_exact = [&](std::string_view name) { return name == wanted; };
    REQUIRE(names.find(wanted, is_exact) == (exact == names.end() ? nullptr : exact));
  }
}

TEST_CASE("column sets agree with std::set") {
  using Members = std::set<ColumnId>;
  std::mt19937 random{11};
  Arena arena;
  const auto some_members = [&] {
    const std::size_t lowest = random() % 200;
    const std::size_t spread = 1 + (random() % 2 == 0 ? random() % 4 : random() % 200);
    Members members;
    for (std::size_t count = random() % 5; count > 0; --count) members.insert(lowest + (random() % spread));
    return members;
  };
  const auto set_of = [&](const Members& members) { return ColumnSet(arena.copy(members), arena); };
  for (int round = 0; round < 3000; ++round) {
    const Members one = some_members();
    Members other = some_members();
    if (round % 3 == 0 && !one.empty()) other.insert(round % 2 == 0 ? *one.begin() : *one.rbegin());
    Members both = one;
    both.insert_range(other);
    Members rest = one;
    std::erase_if(rest, [&](ColumnId id) { return other.contains(id); });

    Members listed;
    set_of(one).with(set_of(other), arena).for_each([&](ColumnId id) { listed.insert(id); });
    REQUIRE(listed == both);
    REQUIRE(set_of(one).without(set_of(other), arena) == set_of(rest));
    REQUIRE(set_of(one).subset_of(set_of(other)) == rest.empty());
    REQUIRE(set_of(one).intersects(set_of(other)) == (rest != one));
    for (const ColumnId id : both) REQUIRE(set_of(one).contains(id) == one.contains(id));
  }
}

}  // namespace hintsight
