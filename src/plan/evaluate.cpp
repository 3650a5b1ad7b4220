#include "plan/evaluate.h"

#include <array>
#include <vector>

#include "plan/evaluate_call.h"
#include "plan/traversal.h"

namespace hintsight {
namespace {

using Result = std::optional<Value>;

Value truth(bool holds) { return {.type = {.kind = TypeKind::boolean}, .number = holds ? 1.0 : 0.0}; }
Value null_of(DataType type) { return {.type = type, .is_null = true}; }
bool is_truth(const Value& value, bool wanted) { return !value.is_null && (value.number != 0) == wanted; }

Result compare(Comparison comparison, const Result& left, const Result& right) {
  if (!left || !right) return std::nullopt;
  if (left->is_null || right->is_null) {
    return comparison == Comparison::null_safe_equal ? truth(left->is_null == right->is_null)
                                                     : null_of({.kind = TypeKind::boolean});
  }
  const std::partial_ordering order = compare_values(*left, *right);
  if (order == std::partial_ordering::unordered) return std::nullopt;
  switch (comparison) {
    case Comparison::not_equal: return truth(order != 0);
    case Comparison::less: return truth(order < 0);
    case Comparison::less_equal: return truth(order <= 0);
    case Comparison::greater: return truth(order > 0);
    case Comparison::greater_equal: return truth(order >= 0);
    default: return truth(order == 0);
  }
}

/// AND, which FALSE decides, or OR, which TRUE does, in three-valued logic.
template <class Terms, class Evaluate>
Result decide(bool decisive, const Terms& terms, const Evaluate& evaluate_term) {
  Result result = truth(!decisive);
  for (const auto& term : terms) {
    const Result value = evaluate_term(term);
    if (value && is_truth(*value, decisive)) return value;
    if (!value || (value->is_null && result)) result = value;
  }
  return result;
}

class Evaluator {
 public:
  Evaluator(ColumnValues known, Arena& arena) : known_(known), arena_(arena) {}

  Result operator()(Expr expr) const {
    const Evaluator& value = *this;
    const Exprs operands = expr->operands;
    switch (expr->kind) {
      case ExprKind::literal: return value_of(expr);
      case ExprKind::column: return column(expr->column);
      case ExprKind::conjunction: return decide(false, operands, value);
      case ExprKind::disjunction: return decide(true, operands, value);
      case ExprKind::negation:
        return value(operands[0]).transform([](const Value& it) { return it.is_null ? it : truth(it.number == 0); });
      case ExprKind::comparison: return compare(expr->comparison, value(operands[0]), value(operands[1]));
      case ExprKind::is_null:
      case ExprKind::is_not_null:
        return value(operands[0]).transform([&](const Value& it) {
          return truth(it.is_null == expr->is(ExprKind::is_null));
        });
      case ExprKind::in_list: return in_list(operands);
      case ExprKind::between:
        return decide(false, std::array{std::pair{1, 0}, std::pair{0, 2}}, [&](std::pair<int, int> pair) {
          return compare(Comparison::less_equal, value(operands[pair.first]), value(operands[pair.second]));
        });
      case ExprKind::cast:
        return value(operands[0]).and_then([&](const Value& it) { return cast_value(it, expr->type, arena_); });
      case ExprKind::case_when: return case_when(expr);
      case ExprKind::call: return call(expr);
      default: return std::nullopt;
    }
  }

 private:
  [[nodiscard]] Result column(ColumnId id) const {
    const auto found = std::ranges::find(known_, id, &ColumnValues::value_type::first);
    return found == known_.end() ? Result{} : found->second;
  }

  [[nodiscard]] Result in_list(Exprs operands) const {
    const Result needle = (*this)(operands[0]);
    if (!needle) return std::nullopt;
    return decide(true, operands.subspan(1),
                  [&](Expr item) { return compare(Comparison::equal, needle, (*this)(item)); });
  }

  [[nodiscard]] Result case_when(Expr expr) const {
    Exprs rest = expr->operands;
    for (; rest.size() >= 2; rest = rest.subspan(2)) {
      const Result condition = (*this)(rest[0]);
      if (!condition) return std::nullopt;
      if (is_truth(*condition, true)) return (*this)(rest[1]);
    }
    return rest.empty() ? null_of(expr->type) : (*this)(rest[0]);
  }

  [[nodiscard]] Result call(Expr expr) const {
    std::vector<Value> arguments;
    const Expr array = expr->text == "[]" ? expr->operands.front() : nullptr;
    const bool splits = array != nullptr && array->is_call("split") && array->operands.size() == 2;
    for (const Expr operand :
         splits ? arena_.list({array->operands[0], array->operands[1], expr->operands.back()}) : expr->operands) {
      const Result argument = (*this)(operand);
      if (!argument) return std::nullopt;
      arguments.push_back(*argument);
    }
    return evaluate_call(splits ? part_of_split : expr->text, arguments, expr->type, arena_);
  }

  ColumnValues known_;
  Arena& arena_;
};

}  // namespace

Value value_of(Expr literal) {
  return {.type = literal->type, .is_null = literal->is_null, .number = literal->number, .text = literal->text};
}

std::optional<Value> evaluate(Expr expr, ColumnValues known, Arena& arena) { return Evaluator{known, arena}(expr); }

Expr fold_if_constant(PlanContext& context, Expr expr) {
  if (expr->is(ExprKind::literal) || !expr->is_constant()) return expr;
  std::optional<Value> value = evaluate(expr, {}, context.arena());
  if (value && value->type != expr->type && expr->type.kind != TypeKind::unknown) {
    value = cast_value(*value, expr->type, context.arena());
  }
  return value ? context.literal(*value) : expr;
}

Expr fold_constants(PlanContext& context, Expr expr) {
  return transform_up(context, expr, [&](Expr part) { return fold_if_constant(context, part); });
}

}  // namespace hintsight
