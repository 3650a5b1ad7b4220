#pragma once

#include "engines/spark/job.h"

/// Spark notes on each mention of a column whether it may be null, and renews the notes only between batches. So a
/// count beneath an outer join stays nullable for a while after that join has become an inner one.
namespace hintsight::spark {

/// Going by the notes on its columns.
bool is_nullable(const Job& job, Expr expr);

/// The output columns that hold no null, whatever the tables hold.
ColumnSet never_null_columns(Job& job, Plan plan);

Expr noted_never_null(Job& job, Expr column);

/// Follows UpdateAttributeNullability, for the node's own expressions.
Plan update_nullability(Job& job, Plan plan);

}  // namespace hintsight::spark
