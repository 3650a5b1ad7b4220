#include "cli/catalogs.h"

#include <fmt/format.h>

#include <ostream>

#include "cli/files.h"
#include "hintsight/error.h"
#include "hintsight/import.h"
#include "text/names.h"

namespace hintsight::cli {

Catalog load_catalog(std::span<const std::string> files, const Arguments& arguments, const Options& engine,
                     const Console& console) {
  const std::span<const std::string> names = arguments.all("--table");
  if (names.size() > 1 && names.size() != files.size()) {
    throw UsageError(fmt::format("give --table once, or once for each of the {} files in their order", files.size()));
  }
  Catalog catalog;
  for (std::size_t index = 0; index < files.size(); ++index) {
    const std::string& file = files[index];
    const ImportOptions options{.profile = engine.profile, .table = names.empty() ? "" : names[index % names.size()]};
    // JSON is always UTF-8, whatever the SQL beside it is in.
    const std::string encoding = file.ends_with(".json") ? "" : arguments.last("--encoding").value_or("");
    const std::string text = whole_text(file == "-" ? read_stream(console.in) : read_file(file), file, encoding);
    for (const std::string& warning : import_catalog(text, file, options, catalog)) {
      if (arguments.has("--strict")) throw UsageError(warning);
      console.err << complaint("warning: " + warning);
    }
  }
  return catalog;
}

std::vector<std::string> apply_statistics(const Arguments& arguments, Catalog& catalog) {
  std::vector<std::string> added;
  for (const std::string& assignment : arguments.all("--stat")) {
    Catalog changed(&catalog);
    set_statistic(assignment, changed);
    Table table = *changed.entries().front().table;
    if (!catalog.find(split(table.name, '.')).table) added.push_back(table.name);
    catalog.put(std::move(table));
  }
  return added;
}

}  // namespace hintsight::cli
