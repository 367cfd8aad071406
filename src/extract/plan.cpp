#include "extract/plan.h"

#include <fmt/core.h>

#include <map>
#include <set>

#include "core/error.h"
#include "extract/stamps.h"
#include "io/image/book.h"
#include "io/image/image_folders.h"

namespace texelnet::extract {
namespace {

bool names_folder(const io::Path& path) { return !path.has_filename() || is_directory(path); }

/// NAME for a file's only page, else NAME-001 and so on.
std::string page_stem(const Task& task) {
  const Index pages = task.document->pages();
  std::string stem = task.input.stem().string();
  if (pages == 1) return stem;
  return fmt::format("{}-{:0{}}", stem, task.page + 1,
                     std::max<std::size_t>(std::to_string(pages).size(), 3));
}

/// With several pages, a name with no extension is a folder, and one with an extension a prefix.
io::Path side_output(const io::Path& given, const Task& task, bool several,
                     const std::string& default_extension) {
  if (given.empty()) return {};
  if (names_folder(given) || (several && !given.has_extension()))
    return given / (page_stem(task) + default_extension);
  if (!several) return given;
  return given.parent_path() /
         (given.stem().string() + "-" + page_stem(task) + given.extension().string());
}

void require_formats(const Task& task, const Options& options) {
  if (!io::is_book_name(task.output)) io::require_image_extension(task.output);
  if ((options.grey || options.keep_pictures) && io::extension(task.output) == ".pbm") {
    throw UsageError(task.output.string() + ": a .pbm file holds no grey");
  }
  if (!task.probability.empty() && io::extension(task.probability) != ".npy")
    io::require_image_extension(task.probability);
  if (!task.overlay.empty() && !io::is_jpeg_name(task.overlay))
    io::require_image_extension(task.overlay);
  if (const std::string ending = io::extension(task.regions);
      !task.regions.empty() && ending != ".json" && ending != ".xml") {
    throw UsageError(task.regions.string() + ": the name must end in .json or .xml");
  }
}

void name_outputs(std::vector<Task>& tasks, const Options& options, bool several_inputs) {
  const io::Path output = options.output;
  const bool several = several_inputs || tasks.size() > 1;
  const bool to_folder =
      names_folder(output) ||
      (several_inputs ? !io::is_book_name(output) : several && !output.has_extension());
  if (!to_folder && several && !io::is_book_name(output)) {
    throw FileError(
        tasks[0].input,
        fmt::format("has {} pages; give a .tif, a .pdf or a folder as the output", tasks.size()));
  }
  if (!to_folder && !options.format.empty())
    throw UsageError("--format is for a folder; a file's extension gives its format");
  const std::string ending = "." + (options.format.empty() ? "png" : options.format);
  for (Task& task : tasks) {
    const std::string stem =
        io::is_book_name("book" + ending) ? task.input.stem().string() : page_stem(task);
    task.output = to_folder ? output / (stem + ending) : output;
    task.probability = side_output(options.probability, task, several, ".png");
    task.regions = side_output(options.regions, task, several, ".json");
    task.overlay = side_output(options.overlay, task, several, ".png");
    require_formats(task, options);
  }
  if (!to_folder) io::require_writable(output);
}

void refuse_collisions(const std::vector<Task>& tasks, std::span<const io::Path> inputs,
                       bool is_one_book) {
  const auto real = [](const io::Path& path) {
    std::error_code nameless;  // as a pipe is
    const io::Path found = weakly_canonical(absolute(path), nameless);
    return nameless ? absolute(path) : found;
  };
  std::set<io::Path> read;
  for (const io::Path& input : inputs) read.insert(real(input));
  std::map<io::Path, const Task*> written;
  for (const Task& task : tasks) {
    const bool goes_on = &task != tasks.data() && (&task)[-1].output == task.output &&
                         (is_one_book || task.page > 0);
    for (const io::Path& output :
         {goes_on ? io::Path() : task.output, task.probability, task.regions, task.overlay}) {
      if (output.empty()) continue;
      if (read.contains(real(output)))
        throw FileError(output, "the output would overwrite an input");
      if (exists(real(output).parent_path())) io::require_writable(output);
      const auto [first, fresh] = written.emplace(real(output), &task);
      if (fresh) continue;
      if (first->second == &task) throw UsageError(output.string() + " is named for two outputs");
      throw FileError(task.input,
                      fmt::format("its output would overwrite that of {}", first->second->name()));
    }
  }
}

void skip_done(Plan& plan) {
  std::vector<Task> left;
  for (auto first = plan.tasks.begin(); first != plan.tasks.end();) {
    const auto end = std::find_if(first, plan.tasks.end(),
                                  [&](const Task& task) { return task.output != first->output; });
    if (auto warnings = earlier_warnings({first, end})) {
      for (auto task = first; task != end; ++task)
        plan.done_before.emplace_back(*task, std::move((*warnings)[task - first]));
    } else {
      left.insert(left.end(), first, end);
    }
    first = end;
  }
  plan.tasks = std::move(left);
  if (!plan.done_before.empty() && !can_be_stamped(plan.done_before[0].first.output)) {
    plan.notes.emplace_back(
        "this file system has no extended attributes, so --resume cannot see a change of options");
  }
}

std::vector<io::Path> list_inputs(const Options& options, std::vector<std::string>& notes) {
  const std::array outputs{options.output, options.probability, options.regions, options.overlay};
  std::vector<io::Path> inputs;
  for (const std::string& input : options.inputs) {
    const io::Listing listing = io::list_pages(input);
    inputs.insert(inputs.end(), listing.files.begin(), listing.files.end());
    for (const io::Path& folder : listing.folders) {
      const auto is_folder = [&](const io::Path& path) {
        std::error_code missing;
        return equivalent(path, folder, missing);
      };
      if (std::ranges::none_of(outputs, is_folder) &&
          std::ranges::none_of(options.inputs, is_folder))
        notes.push_back(folder.string() + ": a subfolder is not read unless it is named");
    }
  }
  return inputs;
}

}  // namespace

std::string Task::name() const {
  return document->pages() == 1 ? input.string()
                                : fmt::format("{}, page {}", input.string(), page + 1);
}

Plan make_plan(const Options& options) {
  Plan plan;
  std::vector<io::Path> inputs = list_inputs(options, plan.notes);
  const std::size_t options_hash = hash_of_options(options);
  for (const io::Path& input : inputs) {
    try {
      const std::shared_ptr<const io::Document> document = io::Document::open(input, options.dpi);
      if (document->pages() == 0) throw FileError(input, "has no pages");
      plan.pages += document->pages();
      const std::size_t hash = hash_of_input(input, options_hash);
      for (Index page = 0; page < document->pages(); ++page)
        plan.tasks.push_back({document, input, page, hash});
    } catch (const Error& error) {
      ++plan.pages;
      plan.failures.emplace_back(error.what());
    }
  }
  if (plan.tasks.empty()) return plan;
  name_outputs(plan.tasks, options,
               options.inputs.size() > 1 || is_directory(io::Path(options.inputs[0])));
  inputs.insert(inputs.end(), options.also_read.begin(), options.also_read.end());
  refuse_collisions(plan.tasks, inputs, plan.tasks[0].output == options.output);
  if (options.resume) skip_done(plan);
  return plan;
}

}  // namespace texelnet::extract
