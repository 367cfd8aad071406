#include "support/files.h"

#include <fmt/core.h>
#include <unistd.h>

#include "io/process/process.h"

namespace texelnet::io {

TEST_CASE("an output keeps its permissions and its link") {
  using std::filesystem::perms;
  const test::Scratch folder;
  const Path file = folder.write("private", "old");
  permissions(file, perms::owner_read | perms::group_read);
  create_symlink("private", folder / "link");
  write_file(folder / "link", "new");
  CHECK(is_symlink(folder / "link"));
  CHECK_EQ(read_file(file), "new");
  CHECK((status(file).permissions() == (perms::owner_read | perms::group_read)));
}

TEST_CASE("a temporary file that an earlier process left is passed over") {
  const test::Scratch folder;
  const std::string name = PendingFile(folder / "out").temporary().filename();
  const int next = std::stoi(name.substr(name.rfind('-') + 1)) + 1;
  const Path left = folder / fmt::format(".texelnet-{}-{}.tmp", getpid(), next);
  create_symlink("nowhere", left);
  write_file(folder / "out", "new");
  CHECK_EQ(read_file(folder / "out"), "new");
  CHECK(is_symlink(left));
}

TEST_CASE("a child program that fails is quoted") {
  const auto failure = [](const std::string& script) {
    Process shell({"sh", "-c", script}, "no shell");
    CHECK_FALSE(shell.finish());
    return shell.failure();
  };
  CHECK_EQ(failure("echo libfoo is missing >&2; exit 127"), "sh says: libfoo is missing");
  CHECK_EQ(failure("exit 3"), "sh failed with status 3");
  test::check_mentions(failure("kill -KILL $$"), "signal");
}

}  // namespace texelnet::io
