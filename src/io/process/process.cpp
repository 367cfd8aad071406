#include "io/process/process.h"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <utility>

#include "core/error.h"
#include "core/strings.h"

namespace texelnet::io {

// A pair of sockets, because writing to a pipe whose reader has gone would kill this program.
// Its errors go to a file in memory, which never fills and so needs no reader meanwhile.
Process::Process(std::vector<std::string> arguments, const std::string& if_missing)
    : name_(arguments.at(0)), errors_(fdopen(memfd_create("errors", MFD_CLOEXEC), "rb")) {
  std::array<int, 2> ends{};
  if (!errors_ || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw Error(std::strerror(errno));
  channel_.reset(fdopen(ends[0], "rb"));
  std::vector<char*> pointers(arguments.size() + 1);
  for (std::size_t i = 0; i < arguments.size(); ++i) pointers[i] = arguments[i].data();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, fileno(errors_.get()), STDERR_FILENO);
  const int status = posix_spawnp(&id_, pointers[0], &actions, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  if (status == ENOENT) throw Unavailable(if_missing);
  if (status != 0) throw Error(fmt::format("{} cannot start: {}", name_, std::strerror(status)));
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
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return false;
    bytes.remove_prefix(count);
  }
  return true;
}

void Process::end_input() const { shutdown(fileno(output()), SHUT_WR); }

bool Process::finish() {
  channel_.reset();
  if (const int id = std::exchange(id_, 0); id != 0) TEMP_FAILURE_RETRY(waitpid(id, &status_, 0));
  return status_ == 0;
}

std::string Process::errors() const {
  std::string text;
  std::string piece(1U << 12U, '\0');
  for (ssize_t count = 0;
       (count = pread(fileno(errors_.get()), piece.data(), piece.size(), std::ssize(text))) > 0;) {
    text.append(piece, 0, count);
  }
  return text;
}

std::string Process::failure() const {
  if (WIFSIGNALED(status_))
    return fmt::format("{} was ended by a signal: {}", name_, strsignal(WTERMSIG(status_)));
  constexpr std::ptrdiff_t most_lines = 3;
  const std::string text = valid_utf8(errors());
  std::vector<std::string_view> lines = split(text, "\r\n");
  std::erase(lines, "");
  lines.erase(std::unique(lines.begin(), lines.end()), lines.end());
  if (lines.empty()) return fmt::format("{} failed with status {}", name_, WEXITSTATUS(status_));
  const auto first = lines.end() - std::min(most_lines, std::ssize(lines));
  return fmt::format("{} says: {}", name_, fmt::join(first, lines.end(), "; "));
}

}  // namespace texelnet::io
