#include "io/process/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <utility>

#include "core/error.h"

namespace texelnet::io {

// A pair of sockets, because writing to a pipe whose reader has gone would kill this program.
Process::Process(std::vector<std::string> arguments, const std::string& if_missing) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw Error(std::strerror(errno));
  channel_.reset(fdopen(ends[0], "rb"));
  std::vector<char*> pointers(arguments.size() + 1);
  for (std::size_t i = 0; i < arguments.size(); ++i) pointers[i] = arguments[i].data();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  const int status = posix_spawnp(&id_, pointers[0], &actions, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  if (status == ENOENT) throw Unavailable(if_missing);
  if (status != 0) throw Error(std::strerror(status));
}

Process::~Process() {
  if (id_ == 0) return;
  kill(id_, SIGKILL);
  waitpid(id_, nullptr, 0);
}

std::string Process::read_all() const {
  std::string bytes;
  std::string piece(1U << 16U, '\0');
  while (const std::size_t count = std::fread(piece.data(), 1, piece.size(), output())) {
    bytes.append(piece, 0, count);
  }
  return bytes;
}

bool Process::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = send(fileno(output()), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count < 0) return false;
    bytes.remove_prefix(count);
  }
  return true;
}

bool Process::finish() {
  channel_.reset();
  int status = 0;
  waitpid(std::exchange(id_, 0), &status, 0);
  return status == 0;
}

}  // namespace texelnet::io
