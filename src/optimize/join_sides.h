#pragma once

#include "hintsight/join.h"

namespace hintsight {

/// Whether each task may be given all of `side`. It may not if the join puts out a row of that side at most once, or
/// for having no match: every task would then decide so for itself.
constexpr bool can_broadcast(JoinType type, Side side) {
  return !preserves(type, side) && outputs(type, opposite(side));
}

}  // namespace hintsight
