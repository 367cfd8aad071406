#include "support/files.h"

#include <cstdlib>

#include "core/error.h"

namespace texelnet::test {

io::Path fashion_folder() {
  const io::Path copied = data_folder() / "fashion-mnist";
  return exists(copied) ? copied : "/usr/share/datasets/fashion-mnist";
}

io::Path source_folder() {
  const char* folder = std::getenv("TEXELNET_SOURCE");
  return folder != nullptr ? folder : TEXELNET_SOURCE_DIR;
}

io::Path data_folder() {
  const char* folder = std::getenv("TEXELNET_DATA");
  return folder != nullptr ? folder : source_folder() / "../shared/data";
}

Scratch::Scratch() {
  std::string name = std::filesystem::temp_directory_path() / "texelnet-test-XXXXXX";
  REQUIRE(mkdtemp(name.data()) != nullptr);
  path_ = name;
}

Scratch::~Scratch() {
  std::error_code ignored;
  remove_all(path_, ignored);
}

io::Path Scratch::write(std::string_view name, std::string_view bytes) const {
  io::write_file(path_ / name, bytes);
  return path_ / name;
}

std::string error_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    return error.what();
  }
  return {};
}

void check_mentions(const std::string& text, std::string_view part) {
  INFO("\"", text, "\" should mention \"", std::string(part), "\"");
  CHECK(text.find(part) != std::string::npos);
}

}  // namespace texelnet::test
