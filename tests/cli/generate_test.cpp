#include <fmt/core.h>

#include "support/program.h"

namespace texelnet::cli {

TEST_CASE("the man page has every command, with its options and their defaults") {
  const test::Scratch folder;
  const std::string page = test::run_program(folder, "generate man").out;
  for (const char* part :
       {"texelnet som train", "texelnet view gng", "texelnet bench book", "\\-\\-keep\\-pictures",
        "batch|online", "passes over the rows (\\&10)"}) {
    test::check_mentions(page, part);
  }
}

TEST_CASE("bash completes commands, options and choices, and leaves files to itself") {
  const test::Scratch folder;
  folder.write("completion", test::run_program(folder, "generate bash").out);
  const auto offers = [&](std::string_view line) {
    folder.write("ask", fmt::format(". ./completion; COMP_WORDS=(texelnet {}); "
                                    "COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _texelnet; "
                                    "echo -n \"${{COMPREPLY[*]}}\"",
                                    line));
    return test::run_program(folder, "", "bash ask").out;
  };
  CHECK_EQ(offers("so"), "som somoclu");
  CHECK_EQ(offers("som ''"), "train map plot");
  CHECK_EQ(offers("som train map --top"), "--topology");
  CHECK_EQ(offers("som train a.csv --grid ''"), "rectangular hexagonal");
  CHECK_EQ(offers("extract -b gl-c"), "gl-compute");
  CHECK_EQ(offers("generate z"), "zsh");
  CHECK_EQ(offers("extract -o ''"), "");
}

}  // namespace texelnet::cli
