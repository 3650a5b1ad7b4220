// Runs many of the program's commands in one process, so that callgrind starts only once.
//
// Each line of standard input is one call, with tabs between its arguments. For each, a line is printed with its exit
// status, its CPU time in microseconds and the most bytes that it held on the heap. bench/growth.py runs it.

#include <fmt/format.h>
#include <malloc.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <new>
#include <ranges>
#include <string>
#include <vector>

#include "cli/run.h"
#include "cpu_time.h"

namespace {

std::atomic<std::size_t> held_bytes;
std::atomic<std::size_t> most_bytes;

void* counted(void* block) {
  if (block == nullptr) throw std::bad_alloc{};
  most_bytes = std::max<std::size_t>(most_bytes, held_bytes += malloc_usable_size(block));
  return block;
}

[[gnu::noinline]] void release(void* block) {
  held_bytes -= malloc_usable_size(block);
  std::free(block);
}

}  // namespace

void* operator new(std::size_t bytes) { return counted(std::malloc(bytes)); }
void* operator new(std::size_t bytes, std::align_val_t alignment) {
  return counted(memalign(static_cast<std::size_t>(alignment), bytes));
}
void operator delete(void* block) noexcept { release(block); }
void operator delete(void* block, std::size_t /*bytes*/) noexcept { release(block); }
void operator delete(void* block, std::align_val_t /*alignment*/) noexcept { release(block); }
void operator delete(void* block, std::size_t /*bytes*/, std::align_val_t /*alignment*/) noexcept { release(block); }

int main() try {
  std::ifstream no_input{"/dev/null"};
  std::ofstream unread{"/dev/null"};
  for (std::string line; std::getline(std::cin, line);) {
    const auto arguments = std::views::split(line, '\t') | std::ranges::to<std::vector<std::string>>();
    const std::size_t held_before = most_bytes = held_bytes.load();
    const double start = cpu_microseconds();
    const int status = hintsight::cli::run(arguments, no_input, unread, std::cerr);
    fmt::println("{} {:.0f} {}", status, cpu_microseconds() - start, most_bytes - held_before);
  }
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 2;
}
