#include "console.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstring>

namespace texelnet::cli {

std::string printable(std::string_view text) {
  std::string line(text);
  std::ranges::replace_if(
      line, [](unsigned char letter) { return letter < ' ' || letter == 127; }, ' ');
  return line;
}

Console::Console(const Ranks& ranks) : ranks_(ranks), messages_(stderr) {
  if (std::FILE* nowhere = std::fopen("/dev/null", "w")) stderr = nowhere;
}

// A message that cannot be written ends no job.
void Console::print_message(const std::string& text) { std::fputs(text.c_str(), messages_); }

void Console::print_line(std::string_view text) {
  print_message((std::exchange(bar_shown_, false) ? "\r\33[K" : "") + printable(text) + "\n");
}

void Console::note(std::string_view text) {
  if (!quiet && ranks_.rank() == 0) print_line(text);
}

void Console::error(std::string_view text) { print_line(fmt::format("texelnet: {}", text)); }

Progress Console::progress(const std::string& label) {
  if (quiet || ranks_.rank() > 0 || isatty(fileno(messages_)) == 0) return {};
  return [this, label, watch = Stopwatch(), drawn = 0.0](Index done, Index total) mutable {
    if (done == total) {
      if (std::exchange(bar_shown_, false)) print_message("\r\33[K");
    } else if (watch.seconds() - drawn > 0.1) {
      drawn = watch.seconds();
      bar_shown_ = true;
      print_message(fmt::format("\r\33[K{} [{:<20}] {:2}% {:.0f} s left  {}", label,
                                std::string(20 * done / total, '#'), 100 * done / total,
                                drawn * double(total - done) / double(done), status_));
    }
  };
}

void Console::result(Json object, std::string_view text) {
  if (ranks_.rank() > 0) return;
  if (account_) object["account"] = *account_;
  const std::string output =
      json ? object.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n" : std::string(text);
  if (std::fwrite(output.data(), 1, output.size(), stdout) < output.size() ||
      std::fflush(stdout) != 0) {
    throw Error(fmt::format("cannot print the result: {}", std::strerror(errno)));
  }
}

void Console::summary(const Json& object, std::string_view text) {
  note(text);
  result(object, "");
}

}  // namespace texelnet::cli
