#pragma once

#include "engines/spark/job.h"

/// The casts that Spark's analyzer adds. They decide which conditions are on bare columns.
namespace hintsight::spark {

/// Whether every value of `from` survives as a `to`.
bool can_upcast(DataType from, DataType to);

/// The type in which two values are compared.
DataType compared_type(const Job& job, DataType one, DataType other);

/// `expr` itself if it has that type, or if either type is unknown or nested.
Expr cast_to(Job& job, Expr expr, DataType type);

/// `plan` with each column of the type at its position, as far as there are types.
Plan cast_columns(Job& job, Plan plan, List<DataType> types);

/// A comparison, an IN list, a CASE or a COALESCE with its operands of one type; anything else as it is.
Expr coerce(Job& job, Expr expr);

inline bool has_branches(Expr expr) {
  return expr->is(ExprKind::case_when) || (expr->is_call("if") && expr->operands.size() == 3);
}

/// A CASE or IF with each of its results replaced by `change`'s. With `adds_else`, a missing ELSE counts as NULL.
template <class Change>
Expr map_results(Job& job, Expr branches, DataType type, bool adds_else, const Change& change) {
  ListBuilder<Expr> operands(job.arena, branches->operands);
  if (adds_else && operands.size() % 2 == 0) operands.push_back(job.context.null(branches->type));
  for (std::size_t index = 0; index < operands.size(); ++index) {
    if (index % 2 == 1 || index + 1 == operands.size()) operands[index] = change(operands[index]);
  }
  if (type == branches->type && std::ranges::equal(operands, branches->operands)) return branches;
  return job.context.make({.kind = branches->kind, .type = type, .operands = operands.list(), .text = branches->text});
}

}  // namespace hintsight::spark
