#pragma once

#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <set>
#include "cli/command.h"
#include "cli/configuration.h"
#include "cli/stated_tables.h"

namespace hintsight::cli {

/// The flags that `Setups` reads: the engine, its settings, the catalog and the configuration.
std::vector<Flag> setup_flags();

/// `--dialect` with its choices, and `--engine-version`.
Flag dialect_flag(std::string help);
Flag version_flag();

/// Says how each file is to be read: its configuration with the flags laid over it, and the catalog loaded.
/// Files that are to be read alike share one result, which lives as long as this does.
class Setups {
 public:
  /// `stated`, if given, is told of the tables that `--stat` adds, and watches every statement.
  Setups(const Arguments& arguments, const Console& console, Detail detail, StatedTables* stated = nullptr)
      : arguments_(arguments), console_(console), detail_(detail), stated_(stated), configurations_(arguments) {}

  /// `file` is absolute, and need not exist. Throws `UsageError`.
  const Choices& of_file(std::string_view file);

  Configurations& configurations() { return configurations_; }

 private:
  void lay_flags_over(Choices& choices) const;
  void load(Choices& choices);

  const Arguments& arguments_;
  const Console& console_;
  Detail detail_;
  StatedTables* stated_;
  Configurations configurations_;
  std::set<std::string> warned_;
  std::map<std::pair<const Configuration*, std::vector<std::size_t>>, Choices> known_;
  std::map<std::pair<std::string, std::vector<std::string>>, Catalog> catalogs_;  ///< By dialect and files.
};

}  // namespace hintsight::cli
