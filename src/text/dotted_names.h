#pragma once

#include <string_view>

namespace hintsight {

/// `stores` of `retail.stores`, and of `stores`.
constexpr std::string_view last_part(std::string_view name) { return name.substr(name.rfind('.') + 1); }

}  // namespace hintsight
