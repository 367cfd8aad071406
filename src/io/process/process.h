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

  /// Ends its input, while its output can still be read.
  void end_input() const;

  /// Ends its input, waits, and says whether it succeeded.
  bool finish();

  /// What it has written to its standard error so far.
  std::string errors() const;

  /// After `finish`, one line for the user: the program's name, and its last messages or the signal
  /// that ended it.
  std::string failure() const;

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  std::string name_;
  std::unique_ptr<std::FILE, Close> channel_, errors_;
  int id_ = 0, status_ = 0;
};

}  // namespace texelnet::io
