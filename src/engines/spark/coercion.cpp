#include "engines/spark/coercion.h"

#include <cmath>

#include "bind/types.h"
#include "engines/spark/nullability.h"
#include "plan/evaluate.h"

namespace hintsight::spark {
namespace {

/// Beside a decimal, an integer literal takes only the digits that it has.
DataType type_beside(Expr operand, Expr other) {
  if (!operand->is(ExprKind::literal) || !operand->type.is_integer() || other->type.kind != TypeKind::decimal)
    return operand->type;
  const double digits = std::floor(std::log10(std::max(std::abs(operand->number), 1.0))) + 1;
  return {.kind = TypeKind::decimal, .precision = static_cast<std::uint8_t>(digits)};
}

Expr coerce_comparison(Job& job, Expr comparison) {
  const Expr left = comparison->operands[0];
  const Expr right = comparison->operands[1];
  if (left->type == right->type || left->type.kind == TypeKind::unknown || right->type.kind == TypeKind::unknown)
    return comparison;
  const DataType type = compared_type(job, type_beside(left, right), type_beside(right, left));
  return job.context.compare(comparison->comparison, cast_to(job, left, type), cast_to(job, right, type));
}

/// The cast of a literal is folded at once, since a list may have very many.
Expr as_item_of(Job& job, Expr item, DataType type) { return fold_if_constant(job.context, cast_to(job, item, type)); }

Expr coerce_list(Job& job, Expr list) {
  DataType type = list->operands[0]->type;
  if (type.kind == TypeKind::unknown) return list;
  for (const Expr item : list->operands.subspan(1)) {
    if (item->type.kind == TypeKind::unknown || item->type == type) continue;
    const bool has_string = type.kind == TypeKind::string || item->type.kind == TypeKind::string;
    type = has_string && !job.config.ansi ? DataType{.kind = TypeKind::string} : compared_type(job, type, item->type);
  }
  return map_operands(job.context, list, [&](Expr item) { return as_item_of(job, item, type); });
}

bool is_arithmetic(Expr expr) {
  return expr->is(ExprKind::call) && expr->text.size() == 1 && expr->operands.size() == 2;
}

}  // namespace

bool can_upcast(DataType from, DataType to) {
  if (from == to || (from.kind == TypeKind::date && to.kind == TypeKind::timestamp)) return true;
  if (to.kind == TypeKind::string) return from.kind != TypeKind::unknown && !from.is_nested();
  if (!from.is_numeric() || !to.is_numeric()) return false;
  if (to.kind == TypeKind::decimal) return wider_type(from, to) == to;
  return from.kind != TypeKind::decimal && from.kind <= to.kind;
}

DataType compared_type(const Job& job, DataType one, DataType other) {
  if (one.kind == TypeKind::string) std::swap(one, other);
  if (other.kind != TypeKind::string) {
    const DataType wider = wider_type(one, other);
    const bool loses_digits = job.config.ansi && wider.kind == TypeKind::float32 && one != other;
    return loses_digits ? DataType{.kind = TypeKind::float64} : wider;
  }
  if (one.is_integer()) return job.config.ansi ? DataType{.kind = TypeKind::int64} : one;
  if (one.kind == TypeKind::float32 && !job.config.ansi) return one;
  return one.is_numeric() ? DataType{.kind = TypeKind::float64} : one;
}

Expr cast_to(Job& job, Expr expr, DataType type) {
  if (expr->type == type || type.kind <= TypeKind::null || type.is_nested()) return expr;
  return expr->type.kind == TypeKind::unknown || expr->type.is_nested() ? expr : job.context.cast(expr, type);
}

Plan cast_columns(Job& job, Plan plan, List<DataType> types) {
  ListBuilder<NamedExpr> items(job.arena, job.context.pass_on(plan->output));
  bool changed = false;
  for (auto [item, type] : std::views::zip(items, types)) {
    const Expr cast = cast_to(job, item.expr, type);
    changed |= cast != item.expr;
    if (cast != item.expr) item = job.context.name(cast, job.context.column(item.id).name);
  }
  return changed ? update_nullability(job, job.context.over(plan, op::Project{items.list()})) : plan;
}

Expr coerce(Job& job, Expr expr) {
  if (expr->is(ExprKind::comparison)) return coerce_comparison(job, expr);
  if (expr->is(ExprKind::in_list)) return coerce_list(job, expr);
  if (job.config.ansi && expr->type.kind == TypeKind::float32 && (is_arithmetic(expr) || expr->is_call("coalesce")) &&
      std::ranges::any_of(expr->operands, [](Expr operand) { return operand->type.is_integer(); }))
    expr = job.context.call(expr->text, expr->operands, {.kind = TypeKind::float64});
  const auto as_result = [&](Expr result) { return as_item_of(job, result, expr->type); };
  if (has_branches(expr)) return map_results(job, expr, expr->type, false, as_result);
  return expr->is_call("coalesce") ? map_operands(job.context, expr, as_result) : expr;
}

}  // namespace hintsight::spark
