#include <fmt/core.h>

#include "io/file/bundled.h"
#include "io/image/image.h"
#include "io/model/model_file.h"
#include "io/table/table_file.h"
#include "mlp/reference.h"
#include "support/networks.h"
#include "support/program.h"
#include "support/sample_page.h"

namespace texelnet::cli {
namespace {

using test::run_program;

/// A folder with the sample as page.png.
struct PageFolder : test::Scratch {
  PageFolder() { io::write_grey(*this / "page.png", sample.grey, {300, 300}); }
  test::SamplePage sample;
};

}  // namespace

TEST_CASE_TEMPLATE("extract writes the mask, at the page's size and resolution", P, ALL_PATHS) {
  const PageFolder folder;
  const backends::Request& request = P::request();
  const auto result =
      run_program(folder, fmt::format("extract page.png -m paper -o text.png --probability p.npy "
                                      "--json --backend {} --precision {}",
                                      request.name, name(request.precision)))
          .json();
  CHECK_EQ(result.at("backend").template get<std::string>(), request.name);

  const io::Page mask = io::read_page(folder / "text.png");
  CHECK((mask.resolution == io::Resolution{300, 300}));
  CHECK_EQ(folder.sample.wrong_pixels(mask.grey, request.precision), 0);
  CHECK_LE(mlp::reference::largest_error(io::read_table(folder / "p.npy").values,
                                         folder.sample.expected),
           mlp::reference::tolerance(request.precision));
}

TEST_CASE("auto says what it took, unless told to be quiet") {
  const PageFolder folder;
  test::check_mentions(run_program(folder, "extract page.png -o a.png").err, "on cpu");
  CHECK(run_program(folder, "extract page.png -o a.png --quiet").err.empty());
}

TEST_CASE("several pages go to a folder, which score takes") {
  const PageFolder folder;
  io::write_grey(folder / "other.tif", folder.sample.grey, {});
  REQUIRE_EQ(run_program(folder, "extract page.png other.tif -o masks").status, 0);
  REQUIRE_EQ(run_program(folder, "extract . -o again").status, 0);
  const auto result = run_program(folder, "score masks again --json").json();
  CHECK_EQ(result.at("f_measure").get<double>(), 100);
  CHECK_EQ(result.at("pages").size(), 2);
}

TEST_CASE("a bad page or model gets one line, status 1 and no output") {
  const PageFolder folder;
  const auto refused = [&](const std::string& arguments,
                           std::initializer_list<std::string_view> parts) {
    run_program(folder, "extract -o out.png " + arguments).check_refusal(1, parts);
    CHECK_FALSE(exists(folder / "out.png"));
  };
  refused("missing.png", {"missing.png", "No such file"});
  folder.write("empty.png", "");
  refused("empty.png", {"empty.png", "empty"});
  folder.write("words.png", "These are only words.");
  refused("words.png", {"words.png", "not a PNG"});

  folder.write("whole.jpg", io::bundled_page());
  for (const std::string ending : {".png", ".tif", ".pgm", ".bmp", ".jpg"}) {
    if (ending != ".jpg") io::write_grey(folder / ("whole" + ending), folder.sample.grey, {});
    const std::string bytes = io::read_file(folder / ("whole" + ending));
    folder.write("cut" + ending, bytes.substr(0, bytes.size() / 2));
    refused("cut" + ending, {"cut" + ending, "cut off"});
  }

  folder.write("cut.model", io::bundled_model("paper").substr(0, 3000));
  refused("page.png --model cut.model", {"cut.model", "cut off"});
  refused("page.png --model page.png", {"page.png", "not a safetensors"});
  io::write_model(folder / "table.model", io::MlpModel(test::make_network({2, 1}, "relu")));
  refused("page.png --model table.model", {"table.model", "no taps"});
}

TEST_CASE("a missing driver is an error, never a fallback") {
  const PageFolder folder;
  const std::string_view hidden = "CUDA_VISIBLE_DEVICES=-1 __EGL_VENDOR_LIBRARY_FILENAMES=/none";
  for (const std::string backend : {"cuda", "gl-passes"}) {
    run_program(folder, "extract page.png -o out.png -b " + backend, hidden)
        .check_refusal(1, {backend, "unavailable"});
  }
  CHECK_FALSE(exists(folder / "out.png"));
  for (const auto& entry : run_program(folder, "devices --json", hidden)
                               .json()
                               .at("backends")
                               .get<std::vector<nlohmann::json>>()) {
    CHECK_EQ(entry.at("available").get<bool>(), entry.at("backend") == "cpu");
  }
}

TEST_CASE("an output never replaces an input, or another output") {
  const PageFolder folder;
  run_program(folder, "extract page.png -o ./page.png").check_refusal(1, {"overwrite"});
  io::write_grey(folder / "page.tif", folder.sample.grey, {});
  run_program(folder, "extract page.png page.tif -o masks")
      .check_refusal(1, {"page.tif", "overwrite"});
  CHECK((io::read_page(folder / "page.png").grey == folder.sample.grey));
}

TEST_CASE("a wrong call gets status 2") {
  const PageFolder folder;
  run_program(folder, "extract page.png").check_refusal(2, {"--output"});
  run_program(folder, "extract page.png -o a.doc").check_refusal(2, {"a.doc", ".png"});
  run_program(folder, "extract page.png -o a.png -b vulkan").check_refusal(2, {"vulkan"});
  run_program(folder, "extract page.png -o a.png -b cpu --precision fp16")
      .check_refusal(2, {"fp16"});
  run_program(folder, "extrakt").check_refusal(2, {"extrakt"});
}

}  // namespace texelnet::cli
