#include "engines/spark/rewrites/rewrites.h"
#include "engines/spark/rewrites/simplify.h"

namespace hintsight::spark {
namespace {

/// Past this many terms, they are no longer compared with each other.
constexpr std::size_t most_terms_compared = 1000;

ExprKind dual_of(ExprKind kind) {
  return kind == ExprKind::conjunction ? ExprKind::disjunction : ExprKind::conjunction;
}

bool are_opposites(Job& job, Expr one, Expr other) {
  if (one->references != other->references) return false;
  if (other->is(ExprKind::negation)) std::swap(one, other);
  if (one->is(ExprKind::negation)) return equivalent(one->operands[0], other);
  if (!one->is(ExprKind::comparison) || one->hash != other->hash) return false;
  const auto opposite = negated(one->comparison);
  return opposite && equivalent(job.context.compare(*opposite, one->operands[0], one->operands[1]), other);
}

/// What the first two terms of an AND or OR come to, or null.
Expr simplify_pair(Job& job, ExprKind kind, Expr one, Expr other) {
  if (!one->references.intersects(other->references)) return nullptr;
  if (are_opposites(job, one, other))
    return unless_null(job, one->is(ExprKind::negation) ? other : one, kind == ExprKind::disjunction);
  if (kind == ExprKind::disjunction || (!one->is(ExprKind::disjunction) && !other->is(ExprKind::disjunction)))
    return nullptr;
  const Expr both = job.context.connect(kind, job.arena.list({one, other}));
  const Expr factored = factor_common_terms(job.context, both, kind);
  return factored == both ? nullptr : factored;
}

/// Flat, and without repeats or the constant that changes nothing. The very same list if it is so already.
Exprs needed_terms(Job& job, ExprKind kind, Exprs terms) {
  const bool decisive = kind == ExprKind::disjunction;
  ListBuilder<Expr> kept(job.arena);
  for (const Expr& outer : terms) {
    for (const Expr term : outer->is(kind) ? outer->operands : Exprs{&outer, 1}) {
      if (term->is_boolean(decisive)) return terms.size() == 1 ? terms : job.arena.list({term});
      const bool repeats = kept.size() < most_terms_compared && contains_equivalent(kept.list(), term);
      if (!repeats && !term->is_boolean(!decisive)) kept.push_back(term);
    }
  }
  if (const Expr pair = kept.size() > 1 ? simplify_pair(job, kind, kept[0], kept[1]) : nullptr) {
    kept[1] = pair;
    return needed_terms(job, kind, kept.list().subspan(1));
  }
  return std::ranges::equal(kept, terms) ? terms : kept.list();
}

/// Null if there is no simpler way to say it than NOT.
Expr opposite_of(Job& job, Expr expr) {
  PlanContext& context = job.context;
  const Exprs operands = expr->operands;
  switch (expr->kind) {
    case ExprKind::literal: return expr->is_null ? expr : context.boolean(expr->number == 0);
    case ExprKind::negation: return operands[0];
    case ExprKind::is_null: return context.test(ExprKind::is_not_null, operands[0]);
    case ExprKind::is_not_null: return context.test(ExprKind::is_null, operands[0]);
    case ExprKind::comparison: {
      const auto opposite = negated(expr->comparison);
      return opposite ? context.compare(*opposite, operands[0], operands[1]) : nullptr;
    }
    case ExprKind::conjunction:
    case ExprKind::disjunction:
      return context.connect(dual_of(expr->kind),
                             job.arena.map(operands, [&](Expr term) { return negate(job, term); }));
    default: return nullptr;
  }
}

}  // namespace

Expr negate(Job& job, Expr expr) {
  const Expr opposite = opposite_of(job, expr);
  return opposite != nullptr ? opposite : job.context.test(ExprKind::negation, expr);
}

Expr unless_null(Job& job, Expr value, bool holds) {
  const Expr test = job.context.test(holds ? ExprKind::is_not_null : ExprKind::is_null, value);
  return job.context.connect(holds ? ExprKind::disjunction : ExprKind::conjunction,
                             job.arena.list({test, job.context.null(test->type)}));
}

Expr simplify_boolean(Job& job, Expr expr) {
  if (expr->is(ExprKind::negation)) {
    const Expr opposite = opposite_of(job, expr->operands[0]);
    return opposite != nullptr ? opposite : expr;
  }
  if (!expr->is(ExprKind::conjunction) && !expr->is(ExprKind::disjunction)) return expr;
  const Exprs terms = needed_terms(job, expr->kind, expr->operands);
  return factor_common_terms(job.context,
                             terms.data() == expr->operands.data() ? expr : job.context.connect(expr->kind, terms));
}

Exprs simplify_terms(Job& job, Exprs terms) { return needed_terms(job, ExprKind::conjunction, terms); }

Exprs simplify_first_pair(Job& job, Exprs terms) {
  const Expr pair = terms.size() > 1 ? simplify_pair(job, ExprKind::conjunction, terms[0], terms[1]) : nullptr;
  return pair != nullptr ? concatenated(job.arena, conjuncts(job.context, pair), terms.subspan(2)) : terms;
}

Exprs simplify_all_booleans(Job& job, Exprs terms) {
  return simplify_terms(job, map_shared(job.arena, terms, [&](Expr term) {
                          return transform_up(job.context, term,
                                              [&](Expr part) { return simplify_boolean(job, part); });
                        }));
}

}  // namespace hintsight::spark
