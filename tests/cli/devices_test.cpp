#include "bench/device_checks.h"
#include "io/image/image.h"
#include "support/networks.h"
#include "support/program.h"

namespace texelnet::cli {
namespace {

/// Mesa then poses as a GPU, and refuses all of our shaders. It leaks the name that it is given.
constexpr const char* faulty_driver =
    "CUDA_VISIBLE_DEVICES= "
    "__EGL_VENDOR_LIBRARY_FILENAMES=/usr/share/glvnd/egl_vendor.d/50_mesa.json "
    "LIBGL_ALWAYS_SOFTWARE=1 force_gl_renderer=card MESA_GLSL_VERSION_OVERRIDE=330 "
    "MESA_GL_VERSION_OVERRIDE=4.5 OMP_NUM_THREADS=1 ASAN_OPTIONS=detect_leaks=0";

}  // namespace

TEST_CASE_TEMPLATE("devices --test names each check that a driver fails", P, test::GlCompute) {
  const test::Scratch folder;
  const test::Outcome outcome = test::run_program(folder, "devices --test --json", faulty_driver);
  CHECK_EQ(outcome.status, 1);
  test::check_mentions(outcome.err, "12 of the checks failed");
  const nlohmann::json backends = nlohmann::json::parse(outcome.out).at("backends");
  test::check_mentions(backends.at(2).at("tests").at(0).at("reason"), "refused a shader");
  REQUIRE_EQ(backends.back().at("tests").size(), 7);
  for (const auto& check : backends.back().at("tests")) CHECK_EQ(check.at("passed"), true);
}

TEST_CASE_TEMPLATE("a sound back end passes all checks of devices --test", P, GL_PATHS,
                   test::CudaFp32) {
  const std::vector<bench::DeviceCheck> checks = bench::check_backend(P::request().name);
  CHECK_GE(checks.size(), 4);
  for (const bench::DeviceCheck& check : checks) {
    INFO(check.path, ", ", check.work, ": ", check.failure);
    CHECK_LE(check.error, check.tolerance);
  }
}

TEST_CASE_TEMPLATE("auto goes on to the CPU if a driver refuses a shader", P, test::GlCompute) {
  const test::Scratch folder;
  io::write_grey(folder / "page.pgm", GreyImage(4000, 4000, 255), {});
  const std::string call = "extract page.pgm -m paper -o mask.pbm --json";
  test::run_program(folder, call + " -b gl-compute", faulty_driver)
      .check_refusal(1, {"refused a shader"});
  CHECK_EQ(test::run_program(folder, call, faulty_driver).json().at("backend"), "cpu");
}

TEST_CASE("several tasks of another launcher than Open MPI's are refused") {
  const test::Scratch folder;
  for (const std::string name : {"PMI_SIZE", "SLURM_STEP_NUM_TASKS", "PMIX_RANK"})
    test::run_program(folder, "mlp info paper", name + "=2").check_refusal(2, {"mpirun", name});
  CHECK_EQ(test::run_program(folder, "mlp info paper", "PMI_SIZE=1 PMIX_RANK=0").status, 0);
}

}  // namespace texelnet::cli
