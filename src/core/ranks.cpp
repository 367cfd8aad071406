#include "core/ranks.h"

#include "core/error.h"

namespace texelnet {

void Ranks::require_same(const std::string& text) const {
  const std::string own = std::to_string(std::hash<std::string>()(text));
  for (const std::string& other : gather(own, To::all)) {
    if (other != own) throw Error(std::string(ranks_disagree_message));
  }
}

}  // namespace texelnet
