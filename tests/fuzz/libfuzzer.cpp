// What libFuzzer calls. `--target=NAME` chooses the target; libFuzzer passes over flags with two dashes.

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <span>

#include "hintsight/error.h"
#include "mutations.h"
#include "targets.h"

namespace hintsight::fuzz {
namespace {

const Target* chosen = nullptr;

std::string_view as_text(const std::uint8_t* data, std::size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

std::size_t write_out(std::string_view text, std::uint8_t* out, std::size_t room) {
  return text.copy(reinterpret_cast<char*>(out), room);
}

/// How many bytes a mutation leaves alone: mostly the command line, since a change there mostly spoils it.
std::size_t kept_bytes(std::string_view input, std::minstd_rand& random) {
  return random() % 16 == 0 ? 0 : input.find('\n') + 1;
}

}  // namespace

extern "C" {

std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

int LLVMFuzzerInitialize(const int* count, char*** words) {
  for (const std::string_view word : std::span(*words, *count)) {
    for (const Target& target : targets()) {
      if (word == fmt::format("--target={}", target.name)) chosen = &target;
    }
  }
  if (chosen != nullptr) return 0;
  for (const Target& target : targets()) fmt::println(stderr, "give --target={}", target.name);
  std::exit(2);
}

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    chosen->run(Input(as_text(data, size)));
  } catch (const UsageError&) {  // NOLINT(bugprone-empty-catch): a refusal is an answer.
  }
  return 0;
}

std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t room, unsigned seed) {
  std::minstd_rand random(seed);
  const std::size_t kept = kept_bytes(as_text(data, size), random);
  if (kept >= std::min(size, room)) return LLVMFuzzerMutate(data, size, room);
  if (random() % 3 == 0) return kept + LLVMFuzzerMutate(data + kept, size - kept, room - kept);
  return kept + write_out(with_phrase_changed(as_text(data + kept, size - kept), random), data + kept, room - kept);
}

std::size_t LLVMFuzzerCustomCrossOver(const std::uint8_t* data, std::size_t size, const std::uint8_t* donor,
                                      std::size_t donor_size, std::uint8_t* out, std::size_t room, unsigned seed) {
  std::minstd_rand random(seed);
  const std::string_view input = as_text(data, size);
  const std::string_view given = as_text(donor, donor_size);
  const std::string_view text = Input(input).text();
  const auto command_of = [](std::string_view whole) { return std::string{whole.substr(0, whole.find('\n'))} + '\n'; };
  if (random() % 8 == 0) return write_out(command_of(given).append(text), out, room);
  return write_out(command_of(input) + with_phrase_of(Input(given).text(), text, random), out, room);
}

}  // extern "C"

}  // namespace hintsight::fuzz
