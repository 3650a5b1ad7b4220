#include <fmt/format.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>

#include "cli/command_line.h"
#include "support/program.h"
#include "text/names.h"

namespace hintsight::test {
namespace {

/// The words of an example's call of `command`, up to any pipe, redirection or comment.
std::vector<std::string> call_in(std::string_view example, const cli::Command& command) {
  const std::size_t start = example.find(fmt::format("hintsight {}", command.name));
  REQUIRE(start != std::string_view::npos);
  std::vector<std::string> words = words_of(example.substr(start));
  const auto ends_call = [](const std::string& word) {
    return word == "|" || word == "<" || word == ">" || word == "#";
  };
  words.erase(std::ranges::find_if(words, ends_call), words.end());
  words.erase(words.begin());
  return words;
}

TEST_CASE("each command's help has examples, and they use only flags that it has") {
  const std::vector<cli::Command> known = cli::commands();
  for (const cli::Command& command : known) {
    CAPTURE(command.name);
    const std::string help = run(fmt::format("{} --help", command.name)).out;
    REQUIRE_FALSE(command.examples.empty());
    for (const std::string_view example : split(command.examples, '\n')) {
      CAPTURE(example);
      CHECK(help.contains(example));
      CHECK(cli::parse_command_line(call_in(example, command), known).command == &command);
    }
  }
}

TEST_CASE("the man page and each shell's completions know every command and choice") {
  for (const std::string_view printer : {"manual", "completions bash", "completions zsh", "completions fish"}) {
    std::string text = run(printer).out;
    std::erase(text, '\\');
    for (const cli::Command& command : cli::commands()) {
      CAPTURE(printer, command.name);
      CHECK(text.contains(split(command.name, ' ').back()));
      for (const cli::Flag& flag : command.flags) {
        CHECK(text.contains(flag.name.substr(flag.name.find_first_not_of('-'))));
        for (const std::string_view choice : flag.choices) CHECK(text.contains(choice));
      }
    }
  }
}

}  // namespace
}  // namespace hintsight::test
