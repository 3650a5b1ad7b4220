#pragma once

#include "engines/spark/coercion.h"
#include "engines/spark/job.h"
#include "engines/spark/nullability.h"

/// Catalyst's rules on expressions, as far as they make or unmake a join key, a filter or an estimate. Each looks at
/// the top of an expression whose operands are simple already, and gives back that very expression to decline.
namespace hintsight::spark {

// expressions.cpp
/// All of the rules, at every depth and at the top alone.
Expr simplify(Job& job, Expr expr);

Expr simplify_top(Job& job, Expr expr);

// booleans.cpp
/// An AND, OR or NOT.
Expr simplify_boolean(Job& job, Expr expr);
Expr negate(Job& job, Expr expr);
/// Null where `value` is, and otherwise `holds`.
Expr unless_null(Job& job, Expr value, bool holds);
/// The terms of an AND, simplified as one. The very same list if nothing changes.
Exprs simplify_terms(Job& job, Exprs terms);
/// Spark nests terms in pairs from the left, and compares only the two of a pair. They stay a pair when others are put
/// before them, so that is the time to compare them.
Exprs simplify_first_pair(Job& job, Exprs terms);
/// The rules on booleans alone, at every depth.
Exprs simplify_all_booleans(Job& job, Exprs terms);

// branches.cpp
Expr simplify_branches(Job& job, Expr branches);
/// From `CASE ... THEN 1 ELSE 0 END = 1`, `CASE ... THEN true ELSE false END`.
Expr push_into_branches(Job& job, Expr expr);

// casts.cpp
Expr simplify_cast(Job& job, Expr cast);
/// Moves the cast of a comparison or an IN list from the value to the constants.
Expr unwrap_cast(Job& job, Expr test);

// conditions.cpp, on the terms of a filter or a join. Each gives back the very same list if it changes nothing.
Expr null_as_false(Job& job, Expr term);
Exprs replace_null_with_false(Job& job, Exprs terms);
/// `a = b OR (a IS NULL AND b IS NULL)` as `a <=> b`, which is a join key.
Exprs find_null_safe_equalities(Job& job, Exprs terms);
/// From `a = 1 AND b = a`, `a = 1 AND b = 1`.
Exprs propagate_constants(Job& job, Exprs terms);
/// From `a IS NOT NULL AND a = a`, `a IS NOT NULL`.
Exprs compare_with_itself(Job& job, Exprs terms);

constexpr bool holds_for_equals(Comparison comparison) {
  return comparison != Comparison::not_equal && comparison != Comparison::less && comparison != Comparison::greater;
}

/// `subquery` with each condition of its correlation replaced by `change`'s result.
template <class Change>
Expr map_correlation(Job& job, Expr subquery, const Change& change) {
  ExprNode changed = *subquery;
  changed.correlation = map_shared(job.arena, subquery->correlation, change);
  return changed.correlation.data() == subquery->correlation.data() ? subquery : job.context.make(changed);
}

}  // namespace hintsight::spark
