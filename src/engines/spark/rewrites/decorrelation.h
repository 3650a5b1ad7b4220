#pragma once

#include "engines/spark/job.h"
#include "optimize/correlation.h"

namespace hintsight::spark {

/// Follows DecorrelateInnerQuery. A condition on the `outer` columns is pulled out where that is sound. Elsewhere, as
/// beneath an aggregate, the subquery is joined to a *domain*: the distinct values of those columns, as a pending join.
/// With `keeps_empty_groups`, an aggregate without keys still gives a row for each outer value that matches nothing.
Decorrelated decorrelate(Job& job, Plan subquery, const ColumnSet& outer, bool keeps_empty_groups);

/// `subquery` with each domain replaced by the distinct values of `outer`.
Plan fill_domains(Job& job, Plan subquery, Plan outer);

/// What an item of an aggregate comes to over no rows; null if that is NULL.
Expr value_over_no_rows(Job& job, Expr item);

/// `value`, or `otherwise` where an outer join has left the column `marker` null.
Expr unless_unmatched(Job& job, ColumnId marker, Expr value, Expr otherwise);

}  // namespace hintsight::spark
