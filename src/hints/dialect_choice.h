#pragma once

#include <string>
#include <string_view>

namespace hintsight {

struct DialectChoice {
  std::string dialect = "spark";
  std::string version;  ///< Empty for the newest.
};

/// The dialect and version whose vocabulary fits most of the hints in `sql`; Spark on a tie. With `version`, only
/// dialects that have that version take part. A text without hints costs one pass over its bytes.
DialectChoice choose_dialect(std::string_view sql, std::string_view version = {});

}  // namespace hintsight
