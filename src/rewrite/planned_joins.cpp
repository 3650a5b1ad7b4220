#include "rewrite/planned_joins.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <utility>

#include "text/dotted_names.h"
#include "text/names.h"

namespace hintsight {
namespace {

struct ScannedTable {
  std::string table;
  std::string alias;

  friend auto operator<=>(const ScannedTable&, const ScannedTable&) = default;
};

class JoinFinder {
 public:
  /// Returns the tables under `node`.
  std::vector<ScannedTable> visit(const PlanNode& node) {
    for (const PlanNode& subquery : node.subqueries) visit(subquery);
    if (const auto* scan = node.as<ScanFacts>()) {
      return {{lower(last_part(scan->table)), lower(scan->alias)}};
    }
    std::vector<std::vector<ScannedTable>> inputs;
    for (const PlanNode& child : node.children) std::ranges::sort(inputs.emplace_back(visit(child)));
    if (const auto* facts = node.as<JoinFacts>(); facts != nullptr && inputs.size() == 2) {
      add({.node = &node, .facts = facts}, {inputs.front(), inputs.back()});
    }
    std::vector<ScannedTable> all;
    for (const auto& input : inputs) all.append_range(input);
    return all;
  }

  std::vector<PlannedJoin> joins;

 private:
  void add(PlannedJoin join, const PerSide<std::vector<ScannedTable>>& inputs) {
    PerSide<std::string> names;
    for (const Side side : both_sides) {
      for (const auto& [table, alias] : inputs[side]) {
        join.tables[side].push_back(table);
        names[side] += fmt::format("{} {},", table, alias);
      }
    }
    const std::string pair = fmt::format("{}|{}", std::min(names.left, names.right), std::max(names.left, names.right));
    join.identity = fmt::format("{}|{}", pair, ++occurrences_[pair]);
    joins.push_back(std::move(join));
  }

  std::map<std::string, int> occurrences_;
};

void add_sources(const PlanNode& node, std::vector<const PlanNode*>& sources) {
  if (node.children.empty()) sources.push_back(&node);
  const auto* join = node.as<JoinFacts>();
  for (const PlanNode& child : node.children) {
    const Side side = &child == node.children.data() ? Side::left : Side::right;
    if (join == nullptr || outputs(join->type, side)) add_sources(child, sources);
  }
}

std::string describe_join_step(const PlannedJoin& join) {
  static constexpr auto algorithms =
      std::to_array<std::string_view>({"hash join", "sort-merge join", "nested loop", "cartesian product"});
  static constexpr auto movements =
      std::to_array<std::string_view>({"", "broadcast ", "shuffled ", "repartitioned ", "scattered ", "gathered "});
  const auto input = [&](Side side) {
    return fmt::format("{}{}", movements.at(std::to_underlying(join.facts->distribution[side])), join.name_of(side));
  };
  return fmt::format("{} of {} with {}", algorithms.at(std::to_underlying(join.facts->algorithm)), input(Side::left),
                     input(Side::right));
}

std::multiset<std::string> chosen_steps(const Statement& statement) {
  if (!statement.plan) return {statement.refusal ? "refused" : "no plan"};
  std::multiset<std::string> steps;
  for (const PlannedJoin& join : joins_of(statement)) steps.insert(describe_join_step(join));

  for_each_node(*statement.plan, [&](const PlanNode& node) {
    const auto* exchange = node.as<ExchangeFacts>();
    if (exchange != nullptr && exchange->partitions && !node.hints.empty())
      steps.insert(fmt::format("{} into {}", node.name, *exchange->partitions));
    if (const auto* write = node.as<WriteFacts>())
      steps.insert(fmt::format("{} write to {}", write->distribution ? "shuffled" : "local", write->table));
  });
  if (const int degree = highest_degree(statement);
      degree > 1 && std::ranges::contains(statement.profile->hints, Effect::parallel, &HintDefinition::effect))
    steps.insert(fmt::format("degree of parallelism {}", degree));
  return steps;
}

}  // namespace

bool PlannedJoin::runs_like(const PlannedJoin& other) const {
  return tables == other.tables && facts->algorithm == other.facts->algorithm && facts->type == other.facts->type &&
         facts->broadcast == other.facts->broadcast && facts->build == other.facts->build;
}

bool PlannedJoin::is_shuffled() const {
  return !facts->broadcast &&
         (facts->distribution.left == InputDistribution::hash || facts->distribution.right == InputDistribution::hash);
}

std::string PlannedJoin::name_of(Side side) const {
  constexpr std::size_t most_named = 3;
  const std::span<const std::string> names = tables[side];
  if (names.size() <= 1) return names.empty() ? "constant rows" : names.front();
  if (names.size() <= most_named + 1) return fmt::format("({})", fmt::join(names, ", "));
  return fmt::format("({} and {} more)", fmt::join(names.first(most_named), ", "), names.size() - most_named);
}

std::string PlannedJoin::name() const {
  return fmt::format("the join of {} with {}", name_of(Side::left), name_of(Side::right));
}

std::vector<PlannedJoin> joins_of(const Statement& statement) {
  JoinFinder finder;
  if (statement.plan) finder.visit(*statement.plan);
  return std::move(finder.joins);
}

const PlannedJoin* counterpart(std::span<const PlannedJoin> joins, const PlannedJoin& join) {
  const auto found = std::ranges::find(joins, join.identity, &PlannedJoin::identity);
  return found == joins.end() ? nullptr : &*found;
}

std::vector<const PlanNode*> sources_of(const PlanNode& node) {
  std::vector<const PlanNode*> sources;
  add_sources(node, sources);
  return sources;
}

Effect effect_of(std::string_view hint, const Profile& engine) {
  const HintDefinition* definition = engine.hint(hint);
  return definition == nullptr || definition->negated ? Effect::other : definition->effect;
}

std::vector<const Hint*> hints_on(const PlannedJoin& join, const Statement& statement) {
  std::vector<const Hint*> hints;
  for (const HintId id : join.node->hints) {
    const Effect effect = effect_of(statement.hints[id].name, *statement.profile);
    if (steers_joins(effect) && !orders_joins(effect)) hints.push_back(&statement.hints[id]);
  }
  return hints;
}

int highest_degree(const Statement& statement) {
  int degree = 1;
  if (statement.plan)
    for_each_node(*statement.plan, [&](const PlanNode& node) { degree = std::max(degree, node.dop.value_or(1)); });
  return degree;
}

PlanDifference plan_difference(const Statement& before, const Statement& after) {
  const auto old_steps = chosen_steps(before);
  const auto new_steps = chosen_steps(after);
  PlanDifference difference;
  std::ranges::set_difference(old_steps, new_steps, std::back_inserter(difference.before));
  std::ranges::set_difference(new_steps, old_steps, std::back_inserter(difference.after));
  return difference;
}

}  // namespace hintsight
