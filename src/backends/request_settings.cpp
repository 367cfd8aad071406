#include "backends/request_settings.h"

namespace texelnet::backends {
namespace {

constexpr const char* backend_help = "Where to compute; auto takes whichever finishes first";

}  // namespace

void declare(SettingList& list, Request& request) {
  std::vector<std::string> choices = names();
  choices.insert(choices.begin(), "auto");
  list.option("-b,--backend", request.name, backend_help).one_of(choices);
  const auto name_precision = [&request](std::size_t place) {
    request.precision = mlp::Precision(place);
    request.precision_was_named = true;
  };
  list.choice("--precision", request.precision, {"fp32", "fp16"},
              "The precision of the arithmetic; fp16 uses the tensor cores of cuda")
      .without_default()
      .variable = Setting::Choice{0, name_precision};
  declare(list, request.passes);
}

void declare(SettingList& list, mlp_gl::PassOptions& passes) {
  list.option("--texture-width", passes.texture_width,
              "For gl-passes: the input vectors in one draw, which is the width of texture X")
      .between(1, 1 << 20);
  list.flag("--paper-arrangement", passes.paper_arrangement,
            "For gl-passes: build X on the host, and give the activation its own pass");
}

void declare_cuda_or_cpu(SettingList& list, std::string& backend) {
  list.option("-b,--backend", backend, backend_help).one_of({"auto", "cuda", "cpu"});
}

}  // namespace texelnet::backends
