#include "engines/engine.h"

#include <fmt/format.h>

#include <array>

#include "hintsight/error.h"

namespace hintsight {

Planning plan_as_spark(const PlanRequest& request);
Planning plan_as_impala(const PlanRequest& request);
Planning plan_as_hive(const PlanRequest& request);
Planning plan_as_oceanbase(const PlanRequest& request);

Planner planner_for(const Profile& profile) {
  static constexpr auto planners = std::to_array<std::pair<std::string_view, Planner>>({
      {"spark", plan_as_spark},
      {"impala", plan_as_impala},
      {"hive", plan_as_hive},
      {"oceanbase", plan_as_oceanbase},
  });
  for (const auto& [engine, planner] : planners) {
    if (engine == profile.engine) return planner;
  }
  throw UsageError(
      fmt::format("the rules for {} name the engine `{}`, which has no planner", profile.title, profile.engine));
}

}  // namespace hintsight
