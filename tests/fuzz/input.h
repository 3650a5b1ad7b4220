#pragma once

#include <string_view>
#include <vector>

#include "hintsight/check.h"
#include "hintsight/rewrite.h"

namespace hintsight::fuzz {

/// As in tests/cases, a command line and then its text, so that a finding is a test as it stands.
/// The command line is never run: only the flags that say how to read the text are looked at.
class Input {
 public:
  explicit Input(std::string_view bytes);

  [[nodiscard]] std::string_view text() const { return text_; }
  [[nodiscard]] bool has(std::string_view word) const;
  /// The word after the last `flag`.
  [[nodiscard]] std::string_view value(std::string_view flag, std::string_view otherwise = {}) const;

  /// `--catalog` is a path from the project's root, to a catalog of the tests or samples; any other gives none.
  [[nodiscard]] CheckOptions check_options() const;
  [[nodiscard]] RewriteOptions rewrite_options() const;

 private:
  std::vector<std::string_view> words_;
  std::string_view text_;
};

}  // namespace hintsight::fuzz
