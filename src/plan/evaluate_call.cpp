#include "plan/evaluate_call.h"

#include <fmt/ranges.h>

#include <array>
#include <cmath>

#include "plan/functions.h"
#include "text/letters.h"
#include "text/names.h"

namespace hintsight {
namespace {

using Arguments = std::span<const Value>;

int small_integer(double number) { return static_cast<int>(std::clamp(number, -1e5, 1e5)); }

/// Beyond the functions that are declared so, nearly all of a fixed type do.
bool gives_null_for_null(std::string_view name) {
  static constexpr auto exceptions =
      std::to_array<std::string_view>({"concat_ws", "format_string", "printf", "typeof", "elt", "array_join", "hash",
                                       "xxhash64", "isnan", "nullvalue", "nonnullvalue"});
  const FunctionInfo info = function_info(name);
  const bool has_fixed_type =
      (info.returns > Returns::unknown && info.returns <= Returns::timestamp) || info.returns == Returns::rounded;
  return info.propagates_nulls || (has_fixed_type && !std::ranges::contains(exceptions, name));
}

std::optional<double> arithmetic(std::string_view name, Arguments arguments) {
  if (!std::ranges::all_of(arguments, [](const Value& it) { return it.type.is_numeric(); })) return std::nullopt;
  const double a = arguments.front().number;
  const double b = arguments.back().number;
  if (arguments.size() == 1) {
    if (name == "-" || name == "negative") return 0 - a;
    if (name == "+") return a;
    if (name == "abs") return std::abs(a);
    if (name == "floor") return std::floor(a);
    if (name == "ceil" || name == "ceiling") return std::ceil(a);
    if (name == "sqrt") return std::sqrt(a);
    if (name == "round") return std::round(a);
    return std::nullopt;
  }
  if (name == "round") return std::round(a * std::pow(10, b)) / std::pow(10, b);
  if (name == "+") return a + b;
  if (name == "-") return a - b;
  if (name == "*") return a * b;
  if (b == 0) return std::nullopt;
  if (name == "/") return a / b;
  if (name == "div") return std::trunc(a / b);
  if (name == "%" || name == "mod") return std::fmod(a, b);
  if (name == "pmod") return std::fmod(std::fmod(a, b) + b, b);
  return std::nullopt;
}

std::optional<Value> shifted(const Value& moment, double amount, std::string_view unit) {
  static constexpr auto seconds_in = std::to_array<std::pair<std::string_view, double>>(
      {{"second", 1}, {"minute", 60}, {"hour", 3600}, {"day", seconds_per_day}, {"week", 7 * seconds_per_day}});
  double seconds = 0;
  if (unit == "month" || unit == "year") {
    CalendarDate date = calendar_date(day_of(moment));
    date.month += small_integer(unit == "year" ? amount * 12 : amount);
    seconds = (days_since_1970(date) - day_of(moment)) * seconds_per_day;
  } else {
    const auto* const known = std::ranges::find(seconds_in, unit, &std::pair<std::string_view, double>::first);
    if (known == seconds_in.end()) return std::nullopt;
    seconds = amount * known->second;
  }
  return Value{.type = moment.type, .number = moment.number + seconds};
}

std::optional<Value> truncated(const Value& moment, std::string_view unit) {
  CalendarDate date = calendar_date(day_of(moment));
  date.day = 1;
  if (unit == "year" || unit == "yyyy" || unit == "yy") {
    date.month = 1;
  } else if (unit == "quarter") {
    date.month -= (date.month - 1) % 3;
  } else if (unit != "month" && unit != "mon" && unit != "mm") {
    return std::nullopt;
  }
  return Value{.type = {.kind = TypeKind::date}, .number = days_since_1970(date)};
}

/// `moment` is the first argument as a timestamp.
std::optional<Value> calendar_call(std::string_view name, const Value& moment, Arguments rest, DataType type) {
  const auto counted = [&](double count) { return Value{.type = type, .number = count}; };
  if (rest.empty()) {
    const CalendarDate date = calendar_date(day_of(moment));
    if (name == "year") return counted(date.year);
    if (name == "quarter") return counted(std::ceil(date.month / 3.0));
    if (name == "month") return counted(date.month);
    if (name == "day" || name == "dayofmonth") return counted(date.day);
    if (name == "last_day")
      return Value{.type = {.kind = TypeKind::date}, .number = days_since_1970({date.year, date.month, 31})};
    if (name == "to_date" || name == "to_timestamp") return moment;
    return std::nullopt;
  }
  const Value& other = rest.front();
  const double amount = name == "-" || name == "date_sub" ? -other.number : other.number;
  if (name == "+" || name == "-" || name == "date_add" || name == "date_sub") {
    if (other.type.kind == TypeKind::interval) return shifted(moment, amount, other.text);
    if (other.type.is_integer()) return shifted(moment, amount, "day");
  }
  if (name == "trunc") return truncated(moment, lower(other.text));
  if (name == "add_months") return shifted(moment, amount, "month");
  if (name == "datediff" && other.type.is_temporal()) return counted(day_of(moment) - day_of(other));
  return std::nullopt;
}

bool matches_like(std::string_view text, std::string_view pattern) {
  std::size_t in_text = 0;
  std::size_t in_pattern = 0;
  std::optional<std::pair<std::size_t, std::size_t>> retry;  // Where the last % could take one more character.
  while (in_text < text.size()) {
    if (in_pattern < pattern.size() && pattern[in_pattern] == '%') {
      retry = {in_text, ++in_pattern};
    } else if (in_pattern < pattern.size() && (pattern[in_pattern] == '_' || pattern[in_pattern] == text[in_text])) {
      ++in_text;
      ++in_pattern;
    } else if (retry) {
      in_text = ++retry->first;
      in_pattern = retry->second;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('%', in_pattern) == std::string_view::npos;
}

bool matches_only_itself(std::string_view regex) {
  return regex.find_first_of("\\.[]{}()*+?^$|") == std::string_view::npos;
}

/// Nothing for a pattern that is more than plain text, perhaps anchored at its start.
std::optional<bool> matches_plain_regex(std::string_view text, std::string_view pattern) {
  const bool anchored = pattern.starts_with('^');
  if (anchored) pattern.remove_prefix(1);
  if (!matches_only_itself(pattern)) return std::nullopt;
  return anchored ? text.starts_with(pattern) : text.contains(pattern);
}

/// Engines differ on whether they count bytes or characters.
bool is_plain_text(const Value& value) {
  return value.type.kind == TypeKind::string && std::ranges::all_of(value.text, is_ascii);
}

std::string padded(std::string_view text, std::size_t length, std::string_view filler, bool in_front) {
  std::string padding;
  while (!filler.empty() && padding.size() + text.size() < length) padding += filler[padding.size() % filler.size()];
  return (in_front ? padding + std::string{text} : std::string{text} + padding).substr(0, length);
}

std::optional<std::string> text_call(std::string_view name, Arguments arguments) {
  const std::string_view text = arguments[0].text;
  const auto length = [](const Value& it) { return static_cast<std::size_t>(std::max(small_integer(it.number), 0)); };
  if (name == "concat_ws")
    return fmt::to_string(fmt::join(arguments.subspan(1) | std::views::transform(to_text), text));
  if ((name == "lpad" || name == "rpad") && arguments.size() == 3 && is_plain_text(arguments[0]) &&
      is_plain_text(arguments[2]))
    return padded(text, length(arguments[1]), arguments[2].text, name == "lpad");
  if (name == "concat" || name == "||") {
    std::string joined;
    for (const Value& argument : arguments) joined += to_text(argument);
    return joined;
  }
  if (arguments[0].type.kind != TypeKind::string) return std::nullopt;
  if (name == "upper") return upper(text);
  if (name == "lower") return lower(text);
  if (name == part_of_split && arguments.size() == 3 && !arguments[1].text.empty() &&
      matches_only_itself(arguments[1].text)) {
    auto parts = text | std::views::split(arguments[1].text) | std::views::drop(length(arguments[2]));
    if (arguments[2].number >= 0 && !parts.empty()) return std::string{std::string_view{parts.front()}};
  }
  if (name == "trim" && arguments.size() == 1) {
    const std::string_view rest = text.substr(std::min(text.find_first_not_of(' '), text.size()));
    return std::string{rest.substr(0, rest.find_last_not_of(' ') + 1)};
  }
  if ((name == "substr" || name == "substring") && arguments.size() > 1 && arguments[1].number >= 1) {
    return std::string{text.substr(std::min(length(arguments[1]) - 1, text.size()),
                                   arguments.size() > 2 ? length(arguments[2]) : text.size())};
  }
  return std::nullopt;
}

}  // namespace

std::optional<Value> evaluate_call(std::string_view name, Arguments arguments, DataType type, Arena& arena) {
  if (arguments.empty()) return std::nullopt;
  const Value& first = arguments.front();
  if (name == "coalesce" || name == "nvl" || name == "ifnull") {
    const auto found = std::ranges::find(arguments, false, &Value::is_null);
    return found == arguments.end() ? first : *found;
  }
  if (name == "nullif" && arguments.size() == 2)
    return compare_values(first, arguments[1]) == 0 ? Value{.type = type, .is_null = true} : first;
  if (name.starts_with("is ")) {
    const bool matches = !first.is_null && (first.number != 0) == name.ends_with("true");
    return Value{.type = type, .number = matches != name.contains("not") ? 1.0 : 0.0};
  }
  if (name == "if" && arguments.size() == 3) return arguments[!first.is_null && first.number != 0 ? 1 : 2];
  constexpr double hash_seed = 42;
  if ((name == "hash" || name == "xxhash64") && std::ranges::all_of(arguments, &Value::is_null))
    return Value{.type = type, .number = hash_seed};
  if (std::ranges::any_of(arguments, &Value::is_null)) {
    if (!gives_null_for_null(name)) return std::nullopt;
    return Value{.type = type, .is_null = true};
  }
  if (const auto number = arithmetic(name, arguments)) {
    return std::isfinite(*number) ? std::optional{Value{.type = type, .number = *number}} : std::nullopt;
  }
  if (name == "like" && arguments.size() == 2 && !arguments[1].text.contains('\\')) {
    return Value{.type = type, .number = matches_like(to_text(first), arguments[1].text) ? 1.0 : 0.0};
  }
  if (name == "get_json_object" && !first.text.contains('{') && !first.text.contains('[') &&
      arguments.back().text != "$")
    return Value{.type = type, .is_null = true};
  if (name == "rlike" && arguments.size() == 2) {
    return matches_plain_regex(to_text(first), arguments[1].text).transform([&](bool matches) {
      return Value{.type = type, .number = matches ? 1.0 : 0.0};
    });
  }
  if (name == "length" && is_plain_text(first))
    return Value{.type = type, .number = static_cast<double>(first.text.size())};
  if (const auto text = text_call(name, arguments)) return Value{.type = type, .text = arena.text(*text)};
  if (first.type.is_numeric()) return std::nullopt;
  return cast_value(first, {.kind = TypeKind::timestamp}, arena)
      .and_then([&](const Value& moment) { return calendar_call(name, moment, arguments.subspan(1), type); })
      .and_then([&](const Value& result) { return cast_value(result, type, arena); });
}

std::optional<Value> cast_value(const Value& value, DataType type, Arena& arena) {
  if (value.is_null) return Value{.type = type, .is_null = true};
  if (value.type == type) return value;
  if (value.type.kind == TypeKind::string) return parse_value(value.text, type);
  if (type.kind == TypeKind::string) return Value{.type = type, .text = arena.text(to_text(value))};
  if (value.type.is_temporal() && type.is_temporal()) {
    return Value{.type = type, .number = type.kind == TypeKind::date ? day_of(value) : day_of(value) * seconds_per_day};
  }
  if (!value.type.is_numeric() && value.type.kind != TypeKind::boolean) return std::nullopt;
  if (type.kind == TypeKind::boolean) return Value{.type = type, .number = value.number != 0 ? 1.0 : 0.0};
  if (!type.is_numeric()) return std::nullopt;
  return Value{.type = type, .number = type.is_integer() ? std::trunc(value.number) : value.number};
}

}  // namespace hintsight
