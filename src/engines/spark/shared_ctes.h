#pragma once

#include "engines/spark/job.h"

/// A CTE with something random in it must give the same rows at each use, so Spark does not write it out. To the
/// optimizer each use is a table, and in the end it reads the CTE's rows through a shuffle.
namespace hintsight::spark {

/// What stands for one use of a CTE, whose lowered plan is `body`, in the statement `whole`.
Plan use_cte(Job& job, const op::Alias& alias, Plan body, Plan whole);

/// Replaces each use of a shared CTE in an optimized plan by the shuffle of the rows and columns that any use needs.
Plan expand_shared_ctes(Job& job, Plan plan);

}  // namespace hintsight::spark
