#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "plan/traversal.h"

namespace hintsight {

enum class Walk : std::uint8_t {
  down,   ///< The rule sees each node, then the inputs of its result.
  up,     ///< The rule sees each node after its inputs.
  whole,  ///< The rule sees only the root.
};

/// A rewrite. It depends only on the node and what is beneath it, and returns the node itself to decline.
template <class Engine>
struct Rule {
  std::string_view name;
  Walk walk = Walk::down;
  Plan (*apply)(Engine&, Plan) = nullptr;
  Operators needs = any_operator;  ///< It leaves alone a subtree that has none of these.
};

template <class Engine>
struct Batch {
  std::string_view name;
  std::span<const Rule<Engine>> rules;
  bool repeats = false;  ///< Until the plan no longer changes.
};

/// Whether two plans have the same operators, columns and expressions.
bool same_structure(Plan one, Plan other);

/// Runs batches of rules. It remembers which subtrees a rule has left alone, and does not show them to it again.
template <class Engine>
class RuleRunner {
 public:
  RuleRunner(Engine& engine, PlanContext& context) : engine_(engine), context_(context) {}

  Plan run(const Batch<Engine>& batch, Plan plan) {
    for (int round = 0; round < most_rounds; ++round) {
      const Plan before = plan;
      for (const Rule<Engine>& rule : batch.rules) {
        if ((plan->contents & rule.needs) != 0) plan = walk({.rule = rule, .bit = bit_of(rule)}, plan);
      }
      if (!batch.repeats || same_structure(before, plan)) break;
    }
    return plan;
  }

 private:
  static constexpr int most_rounds = 100;

  struct Pass {
    const Rule<Engine>& rule;
    std::uint64_t bit;
  };

  /// The same in every batch. Past 64 rules, what the others have left alone is not remembered.
  std::uint64_t bit_of(const Rule<Engine>& rule) {
    const auto position = static_cast<std::size_t>(std::ranges::find(met_, rule.apply) - met_.begin());
    if (position == met_.size()) met_.push_back(rule.apply);
    return position < 64 ? std::uint64_t{1} << position : 0;
  }

  /// Most calls end here, so this part is small enough to be inlined.
  Plan walk(const Pass& pass, Plan plan) {
    if ((plan->contents & pass.rule.needs) == 0) return plan;
    if (plan->id < settled_.size() && (settled_[plan->id] & pass.bit) != 0) return plan;
    return apply(pass, plan);
  }

  [[gnu::noinline]] Plan apply(const Pass& pass, Plan plan) {
    Plan result = pass.rule.walk == Walk::up ? plan : pass.rule.apply(engine_, plan);
    if (pass.rule.walk != Walk::whole) {
      result = map_inputs(context_, result, [&](Plan input) { return walk(pass, input); });
    }
    if (pass.rule.walk == Walk::up) result = pass.rule.apply(engine_, result);
    if (result == plan) {
      if (plan->id >= settled_.size()) settled_.resize(2 * context_.node_count());
      settled_[plan->id] |= pass.bit;
    }
    return result;
  }

  Engine& engine_;
  PlanContext& context_;
  std::vector<std::uint64_t> settled_;  ///< By node id: the rules that leave its subtree alone.
  std::vector<Plan (*)(Engine&, Plan)> met_;
};

}  // namespace hintsight
