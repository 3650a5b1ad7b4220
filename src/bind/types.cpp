#include "bind/types.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cmath>

#include "plan/functions.h"
#include "text/names.h"
#include "text/quantities.h"

namespace hintsight {
namespace {

constexpr int most_digits = 38;
constexpr int least_scale_kept = 6;

DataType decimal_type(int precision, int scale) {
  if (precision > most_digits) {  // The whole part is kept before the fraction.
    scale = std::max(most_digits - (precision - scale), std::min(scale, least_scale_kept));
    precision = most_digits;
  }
  return {.kind = TypeKind::decimal,
          .precision = static_cast<std::uint8_t>(precision),
          .scale = static_cast<std::uint8_t>(scale)};
}

DataType as_decimal(DataType type) {
  static constexpr std::array digits{3, 5, 10, 20};
  if (!type.is_integer()) return type;
  return decimal_type(digits.at(std::to_underlying(type.kind) - std::to_underlying(TypeKind::int8)), 0);
}

/// An integer literal takes only the digits that it has.
DataType as_decimal(Expr operand) {
  if (!operand->is(ExprKind::literal) || !operand->type.is_integer()) return as_decimal(operand->type);
  return decimal_type(static_cast<int>(std::log10(std::max(std::abs(operand->number), 1.0))) + 1, 0);
}

DataType decimal_arithmetic(char sign, DataType left, DataType right) {
  const int scale = std::max(left.scale, right.scale);
  const int left_whole = left.precision - left.scale;
  const int right_whole = right.precision - right.scale;
  if (sign == '*') return decimal_type(left.precision + right.precision + 1, left.scale + right.scale);
  if (sign == '/') {
    const int quotient_scale = std::max(least_scale_kept, left.scale + right.precision + 1);
    return decimal_type(left_whole + right.scale + quotient_scale, quotient_scale);
  }
  if (sign == '%') return decimal_type(std::min(left_whole, right_whole) + scale, scale);
  return decimal_type(std::max(left_whole, right_whole) + scale + 1, scale);
}

DataType arithmetic_type(char sign, Expr left, Expr right) {
  const DataType one = left->type;
  const DataType other = right->type;
  if (one.is_temporal() && other.is_temporal()) return {.kind = TypeKind::interval};
  if (one.is_temporal() || other.is_temporal()) {
    const std::string_view unit = one.is_temporal() ? right->text : left->text;
    if (unit == "hour" || unit == "minute" || unit == "second") return {.kind = TypeKind::timestamp};
    return one.is_temporal() ? one : other;
  }
  if (one.kind == TypeKind::interval || other.kind == TypeKind::interval) {
    return one.kind == TypeKind::string ? one : DataType{.kind = TypeKind::interval};
  }
  const DataType wider = wider_type(one, other);
  if (wider.kind == TypeKind::decimal && one.is_numeric() && other.is_numeric()) {
    return decimal_arithmetic(sign, as_decimal(left), as_decimal(right));
  }
  const bool in_doubles = sign == '/' || wider.kind == TypeKind::string;
  return in_doubles && wider.kind != TypeKind::unknown ? DataType{.kind = TypeKind::float64} : wider;
}

DataType widest_of(Exprs arguments) {
  DataType widest{.kind = TypeKind::null};
  for (const Expr argument : arguments) widest = wider_type(widest, argument->type);
  return widest;
}

DataType aggregate_type(Returns returns, DataType argument) {
  if (argument.kind == TypeKind::unknown || argument.kind == TypeKind::interval) return argument;
  const bool sum = returns == Returns::sum;
  if (argument.kind != TypeKind::decimal) {
    return {.kind = sum && argument.is_integer() ? TypeKind::int64 : TypeKind::float64};
  }
  return decimal_type(std::min(argument.precision + (sum ? 10 : 4), most_digits),
                      std::min(argument.scale + (sum ? 0 : 4), most_digits));
}

DataType rounded_type(Exprs arguments) {
  const DataType type = arguments[0]->type;
  if (type.kind != TypeKind::decimal) return type;
  const double places = arguments.size() > 1 ? arguments[1]->number : 0;
  const auto scale = static_cast<int>(std::clamp<double>(places, 0, type.scale));
  return decimal_type(std::min(type.precision - type.scale + 1 + scale, most_digits), scale);
}

DataType struct_type(Exprs arguments, bool named, Arena& arena) {
  std::vector<std::string> fields;
  for (std::size_t index = named ? 1 : 0; index < arguments.size(); index += named ? 2 : 1) {
    const std::string name = named ? std::string{arguments[index - 1]->text} : fmt::format("col{}", index + 1);
    fields.push_back(fmt::format("{}:{}", name, type_name(arguments[index]->type)));
  }
  return {.kind = TypeKind::structure, .members = arena.text(fmt::to_string(fmt::join(fields, ",")))};
}

/// `map(a, a)` doubles the text of a type at each step, so past some length its members are taken to be unknown.
DataType nested_type(TypeKind kind, std::string_view members, Arena& arena) {
  constexpr std::size_t longest_members = 100'000;
  return {.kind = kind, .members = members.size() > longest_members ? "" : arena.text(members)};
}

DataType type_from_arguments(Returns returns, Exprs arguments, Arena& arena) {
  const DataType first = arguments.front()->type;
  switch (returns) {
    case Returns::first: return first;
    case Returns::widest: return widest_of(arguments);
    case Returns::widest_of_rest: return widest_of(arguments.subspan(1));
    case Returns::sum:
    case Returns::average: return aggregate_type(returns, first);
    case Returns::rounded: return rounded_type(arguments);
    case Returns::whole: return first.kind == TypeKind::decimal ? rounded_type(arguments) : DataType{TypeKind::int64};
    case Returns::array_of_first: return nested_type(TypeKind::array, type_name(first), arena);
    case Returns::element: {
      const auto members = members_of(first);
      return members.empty() ? DataType{} : members.back().second;
    }
    case Returns::map:
      return nested_type(TypeKind::map, fmt::format("{},{}", type_name(first), type_name(arguments.back()->type)),
                         arena);
    case Returns::structure:
    case Returns::named_structure: return struct_type(arguments, returns == Returns::named_structure, arena);
    default: return {};
  }
}

}  // namespace

Value read_number(std::string_view text) {
  static constexpr auto suffixes = std::to_array<std::pair<std::string_view, TypeKind>>({{"y", TypeKind::int8},
                                                                                         {"s", TypeKind::int16},
                                                                                         {"l", TypeKind::int64},
                                                                                         {"f", TypeKind::float32},
                                                                                         {"d", TypeKind::float64},
                                                                                         {"bd", TypeKind::decimal}});
  const std::string_view digits = text.substr(0, text.find_last_of("0123456789.") + 1);
  Value value{.type = {.kind = TypeKind::decimal}, .number = parse_number(digits).value_or(0)};
  if (const auto whole = parse_integer(digits)) {
    value.type.kind = std::in_range<std::int32_t>(*whole) ? TypeKind::int32 : TypeKind::int64;
  } else if (digits.find_first_of("eE") != std::string_view::npos) {
    value.type.kind = TypeKind::float64;
  }
  for (const auto& [suffix, kind] : suffixes) {
    if (same_name(text.substr(digits.size()), suffix)) value.type.kind = kind;
  }
  if (value.type.kind != TypeKind::decimal) return value;

  const std::size_t point = std::min(digits.find('.'), digits.size());
  const std::size_t scale = digits.size() - std::min(point + 1, digits.size());
  const std::size_t whole = point - std::min(digits.find_first_not_of("+-0"), point);
  const auto bounded = [](std::size_t count) { return static_cast<int>(std::min<std::size_t>(count, most_digits)); };
  value.type = decimal_type(std::max(bounded(whole + scale), 1), bounded(scale));
  return value;
}

DataType wider_type(DataType one, DataType other) {
  if (one == other || other.kind == TypeKind::null) return one;
  if (one.kind == TypeKind::null) return other;
  if (one.kind > other.kind) std::swap(one, other);
  if (one.kind == TypeKind::unknown) return other.is_numeric() ? one : other;
  if (one.kind == TypeKind::decimal && other.kind == TypeKind::float32) return {.kind = TypeKind::float64};
  if (other.kind != TypeKind::decimal || !one.is_numeric()) return other;
  one = as_decimal(one);
  const int scale = std::max(one.scale, other.scale);
  return decimal_type(std::max(one.precision - one.scale, other.precision - other.scale) + scale, scale);
}

DataType result_type(std::string_view name, Exprs arguments, Arena& arena) {
  if (name.size() == 1 && arguments.size() == 2 && std::string_view{"+-*/%"}.contains(name)) {
    return arithmetic_type(name.front(), arguments[0], arguments[1]);
  }
  if (name.starts_with("is ")) return {.kind = TypeKind::boolean};
  switch (const Returns returns = function_info(name).returns) {
    case Returns::boolean: return {.kind = TypeKind::boolean};
    case Returns::int32: return {.kind = TypeKind::int32};
    case Returns::int64: return {.kind = TypeKind::int64};
    case Returns::float64: return {.kind = TypeKind::float64};
    case Returns::string: return {.kind = TypeKind::string};
    case Returns::binary: return {.kind = TypeKind::binary};
    case Returns::date: return {.kind = TypeKind::date};
    case Returns::timestamp: return {.kind = TypeKind::timestamp};
    case Returns::array_of_strings: return {.kind = TypeKind::array, .members = "string"};
    default: return arguments.empty() ? DataType{} : type_from_arguments(returns, arguments, arena);
  }
}

DataType field_type(DataType parent, std::string_view name) {
  for (const auto& [member, type] : members_of(parent) | std::views::reverse) {
    if (parent.kind == TypeKind::array) return field_type(type, name);
    if (parent.kind == TypeKind::map || same_name(member, name)) return type;
  }
  return {};
}

std::vector<std::pair<std::string_view, DataType>> generated_columns(Expr call) {
  if (call->text == "range") return {{"id", {.kind = TypeKind::int64}}};
  if (call->operands.empty()) return {};
  auto columns = members_of(call->operands[0]->type);
  if (call->text.starts_with("inline"))
    return columns.size() == 1 ? members_of(columns[0].second) : decltype(columns){};
  if (!call->text.starts_with("explode") && !call->text.starts_with("posexplode")) return {};
  if (columns.size() == 2) {
    columns = {{"key", columns[0].second}, {"value", columns[1].second}};
  } else {
    columns = {{"col", columns.empty() ? DataType{} : columns[0].second}};
  }
  if (call->text.starts_with("pos")) columns.insert(columns.begin(), {"pos", {.kind = TypeKind::int32}});
  return columns;
}

}  // namespace hintsight
