#pragma once

#include <doctest/doctest.h>

#include <functional>
#include <string>

#include "io/file/files.h"

namespace texelnet::test {

/// Real scans and tables: $TEXELNET_DATA, or shared/data beside the checkout.
io::Path data_folder();

/// Debian's dataset-fashion-mnist, unless the folder above has a copy.
io::Path fashion_folder();

/// The checkout: $TEXELNET_SOURCE, or where the tests were built from.
io::Path source_folder();

/// A folder that lasts as long as this does.
class Scratch {
 public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  const io::Path& path() const { return path_; }
  io::Path operator/(std::string_view name) const { return path_ / name; }
  io::Path write(std::string_view name, std::string_view bytes) const;

 private:
  io::Path path_;
};

/// What `work` throws; empty if nothing.
std::string error_of(const std::function<void()>& work);

/// Checks that `text` holds `part`, and shows both if not.
void check_mentions(const std::string& text, std::string_view part);

}  // namespace texelnet::test
