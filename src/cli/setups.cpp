#include "cli/setups.h"

#include <fmt/format.h>

#include <ostream>
#include <ranges>
#include "cli/catalogs.h"
#include "cli/files.h"
#include "hintsight/encoding.h"
#include "hintsight/error.h"
#include "profile/profile.h"
#include "text/names.h"

namespace hintsight::cli {
namespace {

/// Finds a wrong version, setting or encoding before any output is begun.
void settle_engine(Choices& choices) {
  std::ignore = decode({}, choices.encoding);
  Options& options = choices.options.analysis;
  if (options.dialect.empty()) {
    if (!choices.hint_definitions.empty()) throw UsageError("`hint-definitions` needs a `dialect` to add them to");
    return;
  }
  options.profile = load_profile(options.dialect, options.engine_version);
  for (const std::string& file : choices.hint_definitions) {
    options.profile = extend_profile(*options.profile, read_text_file(file), file);
  }
  if (!options.settings.empty()) std::ignore = Analyzer(options);
}

/// An engine takes any name for a setting, and so do we; but one that is nearly a name of ours is likely a slip.
std::vector<std::string> warnings_on_settings(const Options& options) {
  std::vector<std::string> warnings;
  for (const std::string& key : options.settings | std::views::keys) {
    const auto profile = options.profile ? options.profile : load_profile(dialects().front());
    if (profile->setting(key) != nullptr) continue;
    const auto names = profile->settings | std::views::transform(&SettingDefinition::name) |
                       std::ranges::to<std::vector<std::string_view>>();
    if (const auto meant = nearest_name(key, names)) {
      warnings.push_back(fmt::format("warning: the setting `{}` is not modelled; did you mean `{}`?", key, *meant));
    }
  }
  return warnings;
}

std::pair<std::string, std::string> split_assignment(std::string_view flag, std::string_view assignment) {
  const std::size_t equals = assignment.find('=');
  const std::string_view name = trim(assignment.substr(0, equals));
  if (equals == std::string_view::npos || name.empty()) {
    throw UsageError(fmt::format("{} takes NAME=VALUE, not `{}`", flag, assignment));
  }
  return {std::string{name}, std::string{trim(assignment.substr(equals + 1))}};
}

}  // namespace

Flag dialect_flag(std::string help) {
  return {"--dialect", "NAME", std::move(help), {dialects().begin(), dialects().end()}};
}

Flag version_flag() { return {"--engine-version", "VERSION", "By default the newest that is modelled"}; }

std::vector<Flag> setup_flags() {
  return {
      dialect_flag("The engine; by default, for each file, the one that fits its hints"),
      version_flag(),
      {"--catalog", "FILE", "Tables and statistics; repeatable, and later files win"},
      {"--table", "NAME", "The table that a pasted --catalog describes, where its text names none"},
      {"--stat", "TABLE.FIELD=VALUE", "One statistic, such as stores.bytes=5MB"},
      {"--set", "KEY=VALUE", "An engine setting, or cluster.nodes=N"},
      {"--var", "NAME=VALUE", "The value of a placeholder in the SQL"},
      {"--config", "FILE", "Use this in place of the nearest hintsight.toml"},
      {"--no-config", "", "Use no hintsight.toml"},
      {"--encoding", "NAME", "Of input without a byte order mark; by default UTF-8"},
  };
}

const Choices& Setups::of_file(std::string_view file) {
  const Configuration* configuration = configurations_.of_directory(parent_of(file));
  std::pair key{configuration,
                configuration != nullptr ? configuration->overrides_for(file) : std::vector<std::size_t>{}};
  if (const auto known = known_.find(key); known != known_.end()) return known->second;
  Choices choices = configuration != nullptr ? configuration->choices(key.second) : Choices{};
  lay_flags_over(choices);
  try {
    settle_engine(choices);
  } catch (const UsageError& error) {
    if (configuration == nullptr) throw;
    throw UsageError(fmt::format("{} (using {})", error.what(), configuration->shown_path));
  }
  for (const std::string& warning : warnings_on_settings(choices.options.analysis)) {
    if (warned_.insert(warning).second) console_.err << complaint(warning);
  }
  load(choices);
  return known_.emplace(std::move(key), std::move(choices)).first->second;
}

void Setups::lay_flags_over(Choices& choices) const {
  Options& options = choices.options.analysis;
  options.detail = detail_;
  if (const auto dialect = arguments_.last("--dialect")) choices.choose_dialect(*dialect);
  options.engine_version = arguments_.last("--engine-version").value_or(options.engine_version);
  choices.encoding = arguments_.last("--encoding").value_or(choices.encoding);
  choices.catalogs.append_range(arguments_.all("--catalog"));
  for (const std::string& one : arguments_.all("--set")) options.settings.push_back(split_assignment("--set", one));
  for (const std::string& one : arguments_.all("--var"))
    choices.options.variables.push_back(split_assignment("--var", one));
}

void Setups::load(Choices& choices) {
  if (choices.catalogs.empty() && !arguments_.has("--stat")) return;
  Options& options = choices.options.analysis;
  const std::pair key{options.dialect, choices.catalogs};
  if (!catalogs_.contains(key)) {
    Catalog catalog = load_catalog(choices.catalogs, arguments_, options, console_);
    for (const std::string& table : apply_statistics(arguments_, catalog)) {
      if (stated_ != nullptr) stated_->add(table);
    }
    catalogs_.emplace(key, std::move(catalog));
  }
  if (stated_ != nullptr && arguments_.has("--stat"))
    choices.options.watch = std::bind_front(&StatedTables::watch, stated_);
  options.catalog = &catalogs_.at(key);
}

}  // namespace hintsight::cli
