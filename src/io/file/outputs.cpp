#include "io/file/outputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/error.h"

namespace texelnet::io {

void check_outputs(const std::vector<std::string>& inputs,
                   const std::vector<std::string>& outputs) {
  std::set<Path> seen;
  for (const std::string& output : outputs) {
    if (output.empty()) continue;
    require_writable(output);
    for (const std::string& input : inputs) require_distinct(input, output);
    if (!seen.insert(weakly_canonical(absolute(Path(output)))).second) {
      throw UsageError(output + " is named for two outputs");
    }
  }
}

void require_extension(const std::string& name, const std::vector<std::string>& extensions) {
  if (name.empty() || std::ranges::count(extensions, extension(name)) > 0) return;
  throw UsageError(fmt::format("{}: the name must end in {}{}{}", name,
                               fmt::join(extensions.begin(), extensions.end() - 1, ", "),
                               extensions.size() > 1 ? " or " : "", extensions.back()));
}

}  // namespace texelnet::io
