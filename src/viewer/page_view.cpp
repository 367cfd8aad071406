#include "viewer/page_view.h"

#include "backends/request_settings.h"
#include "io/image/image.h"
#include "io/image/image_folders.h"

namespace texelnet::viewer {

void PageView::declare(SettingList& list) {
  list.option("input", inputs, "Images, or folders of them").required();
  list.option("-m,--model", model, "The name of a bundled model, or a model file");
  list.option("--show", page.show, "The view to start with").one_of({"side", "overlay", "units"});
  list.option("--unit", page.unit, "Show this hidden unit, counted from 1").between(1, 1e6);
  list.option("--threshold", page.threshold,
              "Text is where the output exceeds this (the model's own)")
      .between(0, 1);
  backends::declare(list, request);
  settings.declare(list, "mask");
}

ViewResult show(const PageView& view, Reporter& reporter) {
  PageOptions options = view.page;
  for (const std::string& input : view.inputs) {
    std::ranges::copy(io::list_images(input), std::back_inserter(options.pages));
  }
  if (!view.settings.output.empty()) io::require_image_extension(view.settings.output);
  std::vector<std::string> inputs(options.pages.begin(), options.pages.end());
  inputs.push_back(view.model);
  Session session(view.settings, inputs, "mask.png", view.request.name, reporter);
  options.output = session.options().output;
  options.camera = session.options().camera;
  options.through_host = view.settings.upload;
  options.opened = [&](const Processor& backend, const gl::Sharing& sharing) {
    session.opened(backend, sharing);
  };
  return session.run(make_page_scene(extract::read_page_model(view.model), view.request, options));
}

}  // namespace texelnet::viewer
