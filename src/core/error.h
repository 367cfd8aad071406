#pragma once

#include <filesystem>
#include <stdexcept>
#include <string_view>

namespace texelnet {

/// A job that cannot be done. The message is one line, written for the user.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Options that are wrong whatever the files hold.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// A device, driver or library that this machine lacks.
class Unavailable : public Error {
 public:
  using Error::Error;
};

/// A device that failed at its work, through no fault of the input.
class DeviceError : public Error {
 public:
  using Error::Error;
};

/// Reads as "FILE: cause".
class FileError : public Error {
 public:
  FileError(const std::filesystem::path& file, std::string_view cause);
};

/// Runs `work`, and puts the name of `file` before any error that names no file yet.
template <class Work>
decltype(auto) with_file_context(const std::filesystem::path& file, Work&& work) {
  try {
    return work();
  } catch (const FileError&) {
    throw;
  } catch (const UsageError&) {
    throw;
  } catch (const Error& error) {
    throw FileError(file, error.what());
  }
}

}  // namespace texelnet
