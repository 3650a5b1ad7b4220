#pragma once

#include <span>
#include <string_view>

#include "input.h"

namespace hintsight::fuzz {

struct Target {
  std::string_view name;
  /// May throw `UsageError`, which is the right answer to much. Any other exception is a finding.
  void (*run)(const Input&);
};

std::span<const Target> targets();

}  // namespace hintsight::fuzz
