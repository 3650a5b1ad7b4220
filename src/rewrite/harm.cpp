#include "rewrite/harm.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "engines/oceanbase/rule_names.h"
#include "lint/rule.h"
#include "profile/profile.h"
#include "rewrite/planned_joins.h"

namespace hintsight {
namespace {

/// What each broadcast of unknown size sends: a table, or for a hint that acts on later joins, its own text.
std::multiset<std::string> blind_broadcasts(const Statement& statement) {
  std::multiset<std::string> sent;
  if (!statement.plan) return sent;
  std::vector<bool> acts(statement.hints.size());
  for_each_node(*statement.plan, [&](const PlanNode& node) {
    for (const HintId id : node.hints) acts[id] = true;
    const auto* join = node.as<JoinFacts>();
    if (join == nullptr || !join->broadcast || node.children.size() != 2) return;
    for_each_node(*join->broadcast == Side::left ? node.children.front() : node.children.back(),
                  [&](const PlanNode& below) {
                    const auto* scan = below.as<ScanFacts>();
                    if (scan != nullptr && !scan->stored_bytes && !scan->stored_rows) sent.insert(scan->table);
                  });
  });
  for (HintId id = 0; id < statement.hints.size(); ++id) {
    const Hint& hint = statement.hints[id];
    const HintDefinition* definition = statement.profile->hint(hint.name);
    if (definition != nullptr && definition->effect == Effect::broadcast && !acts[id] &&
        hint.verdict.status == Status::undetermined) {
      sent.insert(hint.target.value_or(hint.text));
    }
  }
  return sent;
}

constexpr auto costly_rules = std::to_array<std::string_view>(
    {"broadcast-too-large", "join-skew", "large-nested-loop", "large-cartesian-product", "hint-blocks-reordering",
     oceanbase::rule::larger_broadcast, oceanbase::rule::few_partitions});

const Diagnostic* added_finding(const Wording& before, const Wording& after, bool with_verdicts) {
  std::map<std::string_view, std::ptrdiff_t> gained;  // By rule.
  std::set<std::pair<std::string_view, std::string_view>> known;
  for (const Diagnostic& finding : after.findings) ++gained[finding.rule];
  for (const Diagnostic& finding : before.findings) {
    --gained[finding.rule];
    known.emplace(finding.rule, finding.message);
  }
  for (const Diagnostic& finding : after.findings) {
    if (gained[finding.rule] <= 0 || known.contains({finding.rule, finding.message})) continue;
    const LintRule* rule = find_rule(finding.rule);
    if (rule == nullptr || finding.severity == Severity::note) continue;
    if (with_verdicts || rule->check != nullptr || is_costly(finding)) return &finding;
  }
  return nullptr;
}

std::ptrdiff_t count_products(const Statement& statement) {
  return std::ranges::count_if(joins_of(statement), [](const PlannedJoin& join) { return join.facts->keys.empty(); });
}

}  // namespace

bool is_costly(const Diagnostic& finding) { return std::ranges::contains(costly_rules, finding.rule); }

std::optional<std::string> new_harm(const Wording& before, const Wording& after) {
  const Diagnostic* finding = added_finding(before, after, false);
  return finding != nullptr ? std::optional{"it would do harm: " + finding->message} : std::nullopt;
}

std::optional<std::string> new_warning(const Wording& before, const Wording& after) {
  const Diagnostic* finding = added_finding(before, after, true);
  return finding != nullptr ? std::optional{finding->message} : std::nullopt;
}

std::optional<std::string> new_product(const Wording& before, const Wording& after) {
  if (!before.statement.plan || count_products(after.statement) <= count_products(before.statement))
    return std::nullopt;
  return "it would fix an order of joins in which two inputs have no equality between them";
}

std::optional<std::string> new_blind_broadcast(const Wording& before, const Wording& after) {
  std::vector<std::string> added;
  std::ranges::set_difference(blind_broadcasts(after.statement), blind_broadcasts(before.statement),
                              std::back_inserter(added));
  if (added.empty()) return std::nullopt;
  return fmt::format("it would broadcast `{}`, whose size is unknown; give its statistics, or ask with --fix",
                     added.front());
}

}  // namespace hintsight
