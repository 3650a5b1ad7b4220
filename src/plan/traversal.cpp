#include "plan/traversal.h"

namespace hintsight {
namespace {

const WindowSpec* map_window(Arena& arena, const WindowSpec* window, ExprChange change) {
  const Exprs partition_by = map_shared(arena, window->partition_by, change);
  const List<SortKey> order_by = map_held_exprs(arena, window->order_by, change);
  if (partition_by.data() == window->partition_by.data() && order_by.data() == window->order_by.data()) return window;
  return arena.make(WindowSpec{.partition_by = partition_by, .order_by = order_by, .frame = window->frame});
}

}  // namespace

Expr map_window_exprs(PlanContext& context, Expr function, ExprChange change) {
  ExprNode copy = *function;
  copy.window = map_window(context.arena(), function->window, change);
  return copy.window == function->window ? function : context.make(copy);
}

Plan map_exprs(PlanContext& context, Plan plan, ExprChange change) {
  Arena& arena = context.arena();
  bool changed = false;
  const auto noting = [&](Expr expr) {
    const Expr result = change(expr);
    changed |= result != expr;
    return result;
  };
  const auto each = [&](Exprs exprs) { return map_shared(arena, exprs, noting); };
  const auto same_list = [](Exprs one, Exprs other) { return one.data() == other.data(); };
  return std::visit(
      [&](auto op) {
        if constexpr (requires { op.conditions; }) op.conditions = each(op.conditions);
        if constexpr (requires { op.uses; }) op.uses = each(op.uses);
        if constexpr (requires { op.call; }) op.call = noting(op.call);
        if constexpr (requires { Exprs{op.keys}; }) op.keys = each(op.keys);
        if constexpr (requires { op.keys.front().expr; }) op.keys = map_held_exprs(arena, op.keys, noting);
        if constexpr (requires { op.items; }) op.items = map_held_exprs(arena, op.items, noting);
        if constexpr (requires { op.rows; }) op.rows = map_shared(arena, op.rows, each, same_list);
        if constexpr (requires { op.functions; }) {
          op.functions = map_held_exprs(arena, op.functions, noting);
          op.spec = map_window(arena, op.spec, noting);
        }
        return changed ? context.with_operator(plan, op) : plan;
      },
      plan->op);
}

Expr replace_columns(PlanContext& context, Expr expr, ExprChange replacement) {
  if (expr->references.empty()) return expr;
  if (expr->is(ExprKind::column)) return replacement(expr);
  const auto replace = [&](Expr part) { return replace_columns(context, part, replacement); };
  const Expr replaced = map_operands(context, expr, replace);
  if (expr->plan == nullptr) return replaced;

  const auto replace_outer = [&](Expr column) {
    return expr->references.contains(column->column) ? replacement(column) : column;
  };
  const auto replace_inside = [&](Expr part) { return replace_columns(context, part, replace_outer); };
  ExprNode copy = *replaced;
  copy.correlation = map_shared(context.arena(), expr->correlation, replace_inside);
  if (!context.outer_references(expr->plan).empty()) {
    copy.plan = transform_up(context, expr->plan, [&](Plan node) { return map_exprs(context, node, replace_inside); });
  }
  return copy.plan == expr->plan && copy.correlation.data() == expr->correlation.data() ? replaced : context.make(copy);
}

Expr ItemInliner::operator()(Expr expr) const {
  return replace_columns(context_, expr, [&](Expr column) {
    const NamedExpr* item = index_.find(items_, column->column);
    return item == nullptr || item->passes_on() ? column : item->expr;
  });
}

Expr ColumnRenamer::operator()(Expr expr) const {
  return replace_columns(context_, expr, [&](Expr column) {
    const ColumnId* old = index_.find(from_, column->column);
    return old == nullptr ? column : context_.reference(to_[old - from_.data()]);
  });
}

Exprs conjuncts(PlanContext& context, Expr condition) {
  if (condition->is(ExprKind::conjunction) && condition->hint == nullptr) return condition->operands;
  return condition->is_boolean(true) ? Exprs{} : context.arena().list({condition});
}

}  // namespace hintsight
