#include "mutations.h"

#include <algorithm>
#include <cctype>
#include <vector>

#include "text/names.h"

namespace hintsight::fuzz {
namespace {

struct Phrase {
  std::size_t begin = 0;
  std::size_t size = 0;
};

bool is_in_word(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_'; }

bool is_boundary(std::string_view text, std::size_t at) {
  return at == 0 || at >= text.size() || !is_in_word(text[at - 1]) || !is_in_word(text[at]);
}

/// A few words and signs from `begin` on, with each bracket closed that they open.
Phrase phrase_from(std::string_view text, std::size_t begin, std::minstd_rand& random) {
  std::size_t parts = 1 + random() % (1U << random() % 6);
  std::size_t end = begin;
  for (int depth = 0; end < text.size() && (parts > 0 || depth > 0); ++end) {
    if (std::string_view{"([{"}.contains(text[end])) ++depth;
    if (std::string_view{")]}"}.contains(text[end]) && --depth < 0) break;
    if (parts > 0 && text[end] != ' ' && is_boundary(text, end + 1)) --parts;
  }
  return {begin, end - begin};
}

Phrase any_phrase(std::string_view text, std::minstd_rand& random) {
  std::size_t begin = random() % (text.size() + 1);
  while (!is_boundary(text, begin)) --begin;
  return phrase_from(text, begin, random);
}

std::string replaced(std::string_view text, Phrase phrase, std::string_view by) {
  return std::string{text}.replace(phrase.begin, phrase.size, by);
}

std::string with_extreme_number(std::string_view text, std::minstd_rand& random) {
  static const std::vector<std::string_view> extremes = split(
      "0 -1 -2 0.5 2147483647 2147483648 -2147483648 4294967296 4611686018427387904 9223372036854775807 "
      "9223372036854775808 -9223372036854775808 99999999999999999999999999999999999999999 1e308 -1e308 1e-320 1e999",
      ' ');
  constexpr std::string_view digits = "0123456789";
  const std::size_t begin = std::min(text.find_first_of(digits, any_phrase(text, random).begin), text.size());
  const std::size_t end = std::min(text.find_first_not_of(digits, begin), text.size());
  return replaced(text, {begin, end - begin}, extremes[random() % extremes.size()]);
}

}  // namespace

std::string with_phrase_of(std::string_view donor, std::string_view text, std::minstd_rand& random) {
  const Phrase given = any_phrase(donor, random);
  const std::string_view words = donor.substr(given.begin, given.size);
  // What follows the same few characters is likelier to fit.
  const std::size_t context = std::min<std::size_t>(given.begin, 1 + random() % 4);
  Phrase place = any_phrase(text, random);
  const std::size_t alike = text.find(donor.substr(given.begin - context, context), place.begin);
  if (alike != std::string_view::npos) place = phrase_from(text, alike + context, random);
  if (random() % 2 == 0) place.size = 0;
  return replaced(text, place, std::string{words} + (place.size == 0 ? " " : ""));
}

std::string with_phrase_changed(std::string_view text, std::minstd_rand& random) {
  switch (random() % 4) {
    case 0: return replaced(text, any_phrase(text, random), "");
    case 1: return with_extreme_number(text, random);
    default: return with_phrase_of(text, text, random);
  }
}

}  // namespace hintsight::fuzz
