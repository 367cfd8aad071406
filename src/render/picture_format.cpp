#include "render/picture_format.h"

#include "core/error.h"
#include "core/strings.h"

namespace texelnet::render {

PictureFormat picture_format(const std::filesystem::path& path) {
  const std::string ending = lower_case(path.extension().string());
  if (ending == ".svg") return PictureFormat::svg;
  if (ending == ".png") return PictureFormat::png;
  throw UsageError(path.string() + ": the name must end in .svg or .png");
}

}  // namespace texelnet::render
