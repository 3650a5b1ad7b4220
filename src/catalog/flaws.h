#pragma once

#include <optional>
#include <string>

#include "hintsight/catalog.h"

/// What no catalog may hold, however it was read: the planners rely on it, and so does reading back what we write.
namespace hintsight {

std::optional<std::string> flaw_of(const Table& table);
std::optional<std::string> flaw_of(const View& view);

}  // namespace hintsight
