#include <fmt/format.h>

#include "manual/outline.h"

namespace texelnet::manual {
namespace {

std::string roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char letter : text) {
    escaped += letter == '\\' ? "\\e" : letter == '-' ? "\\-" : std::string(1, letter);
  }
  return escaped;
}

std::string usage(const Outline::Option& option, std::string_view name) {
  if (option.is_positional()) {
    return fmt::format("\\fI{}\\fR{}", roff(name), option.repeats ? "..." : "");
  }
  const std::string value =
      option.choices.empty() ? option.value : fmt::to_string(fmt::join(option.choices, "|"));
  return fmt::format("\\fB{}\\fR{}", roff(name),
                     value.empty() ? "" : fmt::format(" \\fI{}\\fR", roff(value)));
}

/// Every command has these, so the page explains them once.
bool is_common(const Outline::Option& option) {
  const std::string& name = option.names.back();
  return name == "--help" || name == "--json" || name == "--quiet";
}

std::string entry(const Outline::Option& option) {
  return fmt::format(
      ".TP\n{}\n{}{}\n", usage(option, fmt::to_string(fmt::join(option.names, ", "))),
      roff(option.help),
      option.default_value.empty() ? "" : fmt::format(" ({})", roff(option.default_value)));
}

std::string section(const Outline& command) {
  std::string text =
      fmt::format(".SS {0}\n{1}.\n.PP\n\\fB{0}\\fR", roff(command.path), roff(command.help));
  std::string entries;
  for (const Outline::Option& option : command.options) {
    if (option.required) text += fmt::format(" {}", usage(option, option.names[0]));
    if (!is_common(option)) entries += entry(option);
  }
  return text + " [\\fIoptions\\fR]\n" + entries;
}

constexpr std::string_view closing = R"(.SH "EXIT STATUS"
0 when done, 1 when the job failed, and 2 for a wrong call.
.SH ENVIRONMENT
.TP
.B OMP_NUM_THREADS
The threads of the cpu back end.
.TP
.B CUDA_VISIBLE_DEVICES
The GPUs that cuda may use.
.SH EXAMPLES
.nf
texelnet extract page.jpg \-o text.png
texelnet extract book.pdf \-o clean.pdf \-\-grey
mpirun \-n 4 texelnet som train rows.npy \-o rows.som
.fi
.SH "SEE ALSO"
The manual in share/doc/texelnet, and
.BR mpirun (1).
)";

}  // namespace

std::string man_page(const Outline& program) {
  std::string text = fmt::format(
      ".TH TEXELNET 1 \"\" \"texelnet {}\" \"User Commands\"\n.ad l\n.nh\n.SH NAME\ntexelnet \\- "
      "{}\n"
      ".SH SYNOPSIS\n\\fBtexelnet\\fR \\fIcommand\\fR [\\fIoptions\\fR]\n"
      ".SH OPTIONS\nEvery command takes these. Defaults stand in brackets.\n",
      TEXELNET_VERSION, program.help);
  for (const Outline::Option& option : program.commands[0].options) {
    if (is_common(option)) text += entry(option);
  }
  text += ".SH COMMANDS\n";
  program.for_each([&](const Outline& command) {
    if (command.commands.empty()) text += section(command);
  });
  return text.append(closing);
}

}  // namespace texelnet::manual
