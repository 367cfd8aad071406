#pragma once

#include <cstdio>
#include <memory>
#include <string>
#include <vector>

namespace texelnet::io {

/// Another program, started without a shell, whose standard input and output are ours to use. It
/// is killed if it outlives this.
class Process {
 public:
  /// If the program is missing, throws `Unavailable` with the words `if_missing`.
  Process(std::vector<std::string> arguments, const std::string& if_missing);
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  std::FILE* output() const { return channel_.get(); }
  std::string read_all() const;

  /// Returns false if the program has gone.
  bool write(std::string_view bytes) const;

  /// Ends its input, waits, and says whether it succeeded.
  bool finish();

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  std::unique_ptr<std::FILE, Close> channel_;
  int id_ = 0;
};

}  // namespace texelnet::io
