#pragma once

#include <span>
#include <string>

#include <vector>
#include "cli/command.h"
#include "hintsight/analysis.h"

namespace hintsight::cli {

/// Lays the files over each other; `-` is standard input. `engine` says how to read DDL, and
/// its dialect may be empty. What is passed over is named on standard error, or with `--strict` refused.
/// Throws `UsageError`.
Catalog load_catalog(std::span<const std::string> files, const Arguments& arguments, const Options& engine,
                     const Console& console);

/// Lays `--stat` over `catalog`, and returns the names of the tables that this adds. Throws `UsageError`.
std::vector<std::string> apply_statistics(const Arguments& arguments, Catalog& catalog);

}  // namespace hintsight::cli
