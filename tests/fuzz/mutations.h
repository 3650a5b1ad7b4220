#pragma once

#include <random>
#include <string>
#include <string_view>

/// Changes of single bytes mostly end at the first syntax error. These keep words and brackets whole, to get past it.
namespace hintsight::fuzz {

/// `text` with one phrase replaced by, or preceded by, a phrase of `donor`.
std::string with_phrase_of(std::string_view donor, std::string_view text, std::minstd_rand& random);

/// `text` with a phrase removed, repeated or moved, or with a number at the edge of its type.
std::string with_phrase_changed(std::string_view text, std::minstd_rand& random);

}  // namespace hintsight::fuzz
