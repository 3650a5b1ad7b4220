#include "cli/reporting.h"

#include <mutex>

namespace hintsight::cli {

Flag format_flag(Detail detail) { return {"--format", "NAME", "The form of the output", format_names(detail)}; }

ReportOptions report_options(const Arguments& arguments, const Console& console, Detail detail) {
  return {.format = arguments.last("--format").value_or("text"),
          .detail = detail,
          .colored = wants_color(arguments, console.terminals.out),
          .why = arguments.has("--why")};
}

RunTotals print_report(const Report& report, Inputs& inputs, const Console& console,
                       const std::function<Summary(Job&)>& write) {
  RunTotals totals;
  std::mutex mutex;
  const Inputs::Layout layout{report.separator(), report.most_items()};
  try {
    console.print(report.head());
    totals.all_read = inputs.for_each(layout, [&](Job& job) {
      const Summary summary = write(job);
      const std::scoped_lock lock(mutex);
      totals.summary += summary;
    });
    // A text report has no head to match, and a summary of nothing would hide the complaint.
    const bool has_nothing_to_sum = !totals.all_read && totals.summary.files == 0 && report.head().empty();
    if (!has_nothing_to_sum) console.print(report.tail(totals.summary));
    totals.completed = true;
  } catch (const OutputClosed&) {
    totals.completed = false;
  }
  return totals;
}

}  // namespace hintsight::cli
