#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "engines/impala/distribute.h"
#include "engines/impala/hints.h"
#include "optimize/join_sides.h"
#include "text/quantities.h"

namespace hintsight::impala {
namespace {

constexpr double bytes_sent_for_tuple = 4;
constexpr double hash_table_overhead = 1.1;
constexpr std::array<std::string_view, 2> broadcast_limits{"mem_limit", "broadcast_bytes_limit"};

double bytes_sent(const Node& input) {
  return input.rows < 0 ? uncounted : std::round(input.rows * (input.width + (bytes_sent_for_tuple * input.tuples)));
}

class JoinDistributor {
 public:
  JoinDistributor(Session& session, Node& node)
      : session_(session),
        settings_(session.request.settings),
        node_(node),
        join_(*node.as<JoinStep>()),
        why_(session.arena) {
    for (const Side side : both_sides) {
      keys_[side] = session.arena.map(join_.keys, [&](const JoinKey& key) { return key.sides[side]; });
      sent_[side] = bytes_sent(*node.input(side));
    }
    for (const Side side : both_sides) {
      is_hashed_[side] = sent_.left >= 0 && sent_.right >= 0 &&
                         same_hashing(session, node.input(side)->placement.keys, keys_[side], false);
    }
  }

  void distribute() {
    if (join_.inverted)
      explain("the inputs were swapped, since {}",
              join_.keys.empty() ? "a nested loop holds its right input in memory" : "that costs each node less");
    if (join_.straight) explain("STRAIGHT_JOIN keeps the inputs as written");
    join_.broadcast = choose();
    if (*join_.broadcast) {
      node_.input(Side::right) = add_exchange(session_, node_.input(Side::right), ExchangeMethod::broadcast);
    } else {
      partition();
    }
    join_.why = why_.list();
    judge_join_hints(session_, node_);
  }

 private:
  template <class... Values>
  void explain(fmt::format_string<Values...> step, Values&&... values) {
    if (session_.request.describe)
      why_.push_back(session_.arena.text(fmt::format(step, std::forward<Values>(values)...)));
  }

  /// True to broadcast.
  bool choose() {
    const bool must_partition = !can_broadcast(join_.type, Side::right);
    if (join_.keys.empty()) {
      if (must_partition) refuse_nested_loop();
      explain("with no equality between its inputs it is a nested loop, which always broadcasts");
      return true;
    }
    if (must_partition) {
      explain("a {} is always partitioned", join_type_name(join_.type));
      return false;
    }
    if (join_.null_aware) {
      explain("the join made of NOT IN always broadcasts");
      return true;
    }
    if (session_.request.describe && sent_.left >= 0 && sent_.right >= 0 && node_.basis != Basis::invented)
      explain_costs();
    if (const std::optional<bool> hinted = hinted_broadcast(session_, join_)) {
      explain("{} decides, whatever the costs",
              join_.hints.empty() ? "CROSS JOIN" : session_.hint_name(join_.hints[0]));
      return *hinted;
    }
    return choose_by_cost();
  }

  void refuse_nested_loop() {
    if (may_have_hidden_key(session_, node_)) return;
    session_.refuse(node_.span,
                    fmt::format("Impala cannot distribute a {} that has no equality between its inputs",
                                join_type_name(join_.type)),
                    "add an equality, or run it with SET num_nodes=1");
  }

  [[nodiscard]] double receiving_hosts() const { return node_.input()->is_gathered() ? 1 : node_.input()->hosts; }

  [[nodiscard]] double broadcast_cost() const { return std::floor(sent_.right * cost_of_broadcast_byte()); }

  [[nodiscard]] double cost_of_broadcast_byte() const {
    double builds = 1;
    if (session_.options.instances_per_host > 1 && settings_.flag("use_dop_for_costing")) {
      const double per_host = std::floor(node_.input()->instances / node_.input()->hosts);
      builds = std::floor(settings_.number("broadcast_to_partition_factor") * std::max(1.0, std::sqrt(per_host)));
    }
    return receiving_hosts() * (1 + builds) * settings_.number("broadcast_cost_scale_factor");
  }

  [[nodiscard]] double partition_cost() const {
    return (is_hashed_.left ? 0 : sent_.left) + (is_hashed_.right ? 0 : sent_.right) + sent_.right;
  }

  void explain_costs() {
    explain("broadcast costs {}: {} sent to and built on {} {}", format_bytes(broadcast_cost()),
            format_bytes(sent_.right), receiving_hosts(), receiving_hosts() == 1 ? "node" : "nodes");
    const auto moved = [&](Side side) {
      return is_hashed_[side] ? "none (already partitioned)" : format_bytes(sent_[side]);
    };
    explain("partitioning costs {}: {} of the left and {} of the right sent, and the right built once",
            format_bytes(partition_cost()), moved(Side::left), moved(Side::right));
  }

  void note_tipping_point() {
    const double extra_cost_of_byte = cost_of_broadcast_byte() - (is_hashed_.right ? 1 : 2);
    double most = extra_cost_of_byte > 0 ? (is_hashed_.left ? 0 : sent_.left) / extra_cost_of_byte : uncounted;
    for (const std::string_view setting : broadcast_limits) {
      const auto limit = static_cast<double>(settings_.integer(setting));
      if (limit > 0) most = least_counted(most, limit / hash_table_overhead);
    }
    if (most > 0) join_.tipping = {sent_.right, std::floor(most)};
  }

  bool choose_by_cost() {
    const bool counted = sent_.left >= 0 && sent_.right >= 0;
    const double of_broadcast = counted ? broadcast_cost() : 0;
    if (!counted || of_broadcast == partition_cost()) {
      const std::string_view mode = settings_.text("default_join_distribution_mode");
      explain("{}, so default_join_distribution_mode={} decides, with no check of size",
              counted ? "the costs are equal" : "an input has no row count", mode);
      return mode == "broadcast";
    }
    if (node_.basis == Basis::catalog) note_tipping_point();
    const bool is_cheaper = of_broadcast < partition_cost();
    explain("{} is cheaper{}", is_cheaper ? "broadcast" : "partitioning",
            node_.basis == Basis::invented ? ", if unknown tables are large" : "");
    if (!is_cheaper) return false;
    const double table_bytes = std::round(sent_.right * hash_table_overhead);
    return std::ranges::none_of(broadcast_limits, [&](std::string_view setting) {
      const auto limit = static_cast<double>(settings_.integer(setting));
      const bool is_past = limit > 0 && table_bytes > limit;
      if (is_past)
        explain("but a hash table of {} is past the {} of {}", format_bytes(table_bytes), setting, format_bytes(limit));
      return is_past;
    });
  }

  /// The keys of the other input in the order of those that `side` is hashed on.
  Exprs matching_keys(Side side) {
    ListBuilder<Expr> keys(session_.arena);
    for (const Expr hashed : node_.input(side)->placement.keys) {
      const auto own =
          std::ranges::find_if(keys_[side], [&](Expr key) { return holds_values_of(session_, hashed, key, false); });
      if (own == keys_[side].end()) return {};
      keys.push_back(keys_[opposite(side)][own - keys_[side].begin()]);
    }
    return keys.list();
  }

  void partition() {
    const auto is_same = [&](Expr one, Expr other) { return holds_values_of(session_, one, other, true); };
    for (const Side side : both_sides) {
      const Exprs others = is_hashed_[side] ? matching_keys(side) : Exprs{};
      if (others.empty()) continue;
      Node*& other = node_.input(opposite(side));
      if (!is_hashed_[opposite(side)] || !std::ranges::equal(others, other->placement.keys, is_same)) {
        other = add_exchange(session_, other, ExchangeMethod::hash, others);
      }
      node_.placement = node_.input(side)->placement;
      return;
    }
    for (const Side side : both_sides)
      node_.input(side) = add_exchange(session_, node_.input(side), ExchangeMethod::hash, keys_[side]);
    const bool keeps_right = !can_broadcast(join_.type, Side::right);
    node_.placement = join_.type == JoinType::full_outer
                          ? Placement{.kind = Placement::Kind::random}
                          : node_.input(keeps_right ? Side::right : Side::left)->placement;
  }

  Session& session_;
  const Settings& settings_;
  Node& node_;
  JoinStep& join_;
  PerSide<Exprs> keys_;
  PerSide<double> sent_;
  PerSide<bool> is_hashed_;  ///< On the join's keys, already.
  ListBuilder<std::string_view> why_;
};

}  // namespace

void distribute_join(Session& session, Node& join) { JoinDistributor(session, join).distribute(); }

}  // namespace hintsight::impala
