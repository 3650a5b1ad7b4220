#include "plan/value.h"

#include <fmt/format.h>

#include <chrono>
#include <cmath>

#include "text/names.h"
#include "text/quantities.h"

namespace hintsight {
namespace {

/// `yyyy[-m[-d]]`.
std::optional<double> parse_day(std::string_view text) {
  const auto parts = split(text, '-');
  if (parts.empty() || parts.size() > 3 || parts[0].size() != 4) return std::nullopt;
  const auto field = [&](std::size_t index) {
    if (index >= parts.size()) return 1;
    return parts[index].size() > 4 ? -1 : static_cast<int>(parse_integer(parts[index]).value_or(-1));
  };
  const CalendarDate date{.year = field(0), .month = field(1), .day = field(2)};
  if (date.year < 0 || date.month < 1 || date.month > 12 || date.day < 1) return std::nullopt;
  const double days = days_since_1970(date);
  return calendar_date(days).day == date.day ? std::optional{days} : std::nullopt;
}

std::optional<double> parse_time_of_day(std::string_view text) {
  double seconds = 0;
  double unit = 3600;
  for (const std::string_view part : split(text, ':')) {
    const auto amount = parse_number(part);
    if (!amount) return std::nullopt;
    seconds += *amount * unit;
    unit /= 60;
  }
  return seconds;
}

std::optional<double> parse_moment(std::string_view text, TypeKind kind) {
  const std::size_t gap = text.find_first_of(" T");
  const auto day = parse_day(text.substr(0, gap));
  if (!day || kind == TypeKind::date) return day;
  const auto time = gap == std::string_view::npos ? 0 : parse_time_of_day(text.substr(gap + 1));
  return time.transform([&](double seconds) { return (*day * seconds_per_day) + seconds; });
}

double seconds_of(const Value& value) {
  return value.type.kind == TypeKind::date ? value.number * seconds_per_day : value.number;
}

}  // namespace

std::optional<Value> parse_value(std::string_view text, DataType type) {
  if (type.kind == TypeKind::string) return Value{.type = type, .text = text};
  text = trim(text);
  std::optional<double> number;
  if (type.is_numeric()) number = parse_number(text);
  if (type.is_temporal()) number = parse_moment(text, type.kind);
  if (type.kind == TypeKind::boolean && (same_name(text, "true") || same_name(text, "false"))) {
    number = same_name(text, "true") ? 1 : 0;
  }
  return number.transform([&](double found) { return Value{.type = type, .number = found}; });
}

std::partial_ordering compare_values(const Value& one, const Value& other) {
  if (one.is_null || other.is_null) return std::partial_ordering::unordered;
  const bool other_is_string = other.type.kind == TypeKind::string;
  if (one.type.kind == TypeKind::string) {
    return other_is_string ? one.text <=> other.text : 0 <=> compare_values(other, one);
  }
  if (other_is_string) {
    const auto read = parse_value(other.text, one.type);
    return read ? compare_values(one, *read) : std::partial_ordering::unordered;
  }
  if (one.type.is_temporal() && other.type.is_temporal()) return seconds_of(one) <=> seconds_of(other);
  const auto counts = [](DataType type) { return type.is_numeric() || type.kind == TypeKind::boolean; };
  return counts(one.type) && counts(other.type) ? one.number <=> other.number : std::partial_ordering::unordered;
}

std::string to_text(const Value& value) {
  if (value.is_null) return "NULL";
  if (value.type.is_temporal()) {
    const CalendarDate date = calendar_date(day_of(value));
    std::string text = fmt::format("{:04}-{:02}-{:02}", date.year, date.month, date.day);
    if (value.type.kind == TypeKind::date) return text;
    const auto seconds = static_cast<int>(value.number - (day_of(value) * seconds_per_day));
    return fmt::format("{} {:02}:{:02}:{:02}", text, seconds / 3600, seconds / 60 % 60, seconds % 60);
  }
  if (value.type.kind == TypeKind::boolean) return value.number != 0 ? "true" : "false";
  if (value.type.kind == TypeKind::interval) return fmt::format("{} {}", value.number, value.text);
  if (value.type.is_integer() || value.type.kind == TypeKind::decimal) {
    return fmt::format("{:.{}f}", value.number, value.type.scale);
  }
  return value.type.is_numeric() ? fmt::format("{}", value.number) : std::string{value.text};
}

double day_of(const Value& value) { return std::floor(seconds_of(value) / seconds_per_day); }

CalendarDate calendar_date(double days) {
  constexpr double farthest = 1e7;  // The standard calendar ends some 32,000 years away.
  const std::chrono::days count{static_cast<int>(std::clamp(days, -farthest, farthest))};
  const std::chrono::year_month_day date{std::chrono::sys_days{count}};
  return {.year = static_cast<int>(date.year()),
          .month = static_cast<int>(static_cast<unsigned>(date.month())),
          .day = static_cast<int>(static_cast<unsigned>(date.day()))};
}

double days_since_1970(CalendarDate date) {
  const auto month = std::chrono::year{date.year} / std::chrono::January + std::chrono::months{date.month - 1};
  const auto last = static_cast<int>(static_cast<unsigned>((month / std::chrono::last).day()));
  return static_cast<double>(std::chrono::sys_days{month / std::min(date.day, last)}.time_since_epoch().count());
}

}  // namespace hintsight
