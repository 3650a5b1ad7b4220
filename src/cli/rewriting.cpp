#include "cli/rewriting.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <sstream>
#include <string_view>
#include <utility>
#include <vector>

#include "cli/command.h"
#include "cli/files.h"
#include "hintsight/error.h"
#include "report/changes.h"

namespace hintsight::cli {
namespace {

Patch patch_of(const Job& job, const Rewritten& rewritten, bool colored) {
  const Encoding& encoding = job.content.encoding;
  const bool has_utf8_mark = encoding.name.empty() && !encoding.byte_order_mark.empty();
  if (!has_utf8_mark || rewritten.edits.empty()) return unified_diff(job.source(), rewritten.edits, {colored});
  // The mark is part of the first line, as far as a patch is concerned.
  const auto shift = static_cast<std::uint32_t>(encoding.byte_order_mark.size());
  std::vector<Edit> edits = rewritten.edits;
  for (Edit& edit : edits) edit.span = {edit.span.begin + shift, edit.span.end + shift};
  return unified_diff({job.input.name, encode(job.content.text, encoding)}, edits, {colored});
}

}  // namespace

void require_files(const Inputs& inputs, std::string_view flag) {
  if (std::ranges::all_of(inputs.all(), &Input::is_file)) return;
  throw UsageError(
      fmt::format("{} needs files; `hintsight rewrite --fix` prints the repaired text of other input", flag));
}

void save(const Job& job, const Rewritten& rewritten) {
  if (rewritten.edits.empty()) return;
  const Encoding& encoding = job.content.encoding;
  // This also catches an encoding that has two spellings for a character, where saving would change other bytes.
  if (read_file(job.input.name) != encode(job.content.text, encoding)) {
    throw UsageError(fmt::format(
        "{} is left as it is: it changed during the run, or its encoding does not keep every byte", job.input.name));
  }
  write_file(job.input.name, encode(rewritten.sql, encoding));
}

void pass_on_oversized(const Job& job, std::istream& standard_input) {
  constexpr std::size_t block_bytes = std::size_t{1} << 20U;
  // A pipe with a name cannot be opened again.
  if (job.input.is_file() && !is_regular_file(job.input.name)) job.require_whole();
  const auto copy = [&](std::istream&& in) {
    std::string block(block_bytes, '\0');
    while (in.read(block.data(), block_bytes).gcount() > 0) job.print(block.substr(0, in.gcount()));
    if (!in.eof()) throw UsageError(fmt::format("cannot read {} to its end", job.input.name));
  };
  if (job.input.is_file()) return copy(std::ifstream(job.input.name, std::ios::binary));
  copy(std::istringstream(encode(job.content.text, job.content.encoding)));
  copy(std::istream(standard_input.rdbuf()));
}

void print_patch(const Job& job, const Rewritten& rewritten, bool colored) {
  Patch patch = patch_of(job, rewritten, colored);
  job.print(std::move(patch.text));
  if (!patch.caveat.empty()) job.remark(complaint(fmt::format("{}: {}", job.input.name, patch.caveat)));
}

}  // namespace hintsight::cli
