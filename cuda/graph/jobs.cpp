#include "cuda/graph/jobs.h"

namespace texelnet::cuda::passes {
namespace {

using graph::Operation;
using graph::Pass;
using graph::PlannedInput;
using graph::PlannedPass;

AxisWindow in_numbers(const graph::Window& window, int start) {
  return {window.taps, window.stride, window.dilation, start};
}

PlaneReader reader_of(const PlannedInput& input, std::span<const StoredPlane> planes) {
  const auto axis = [](const graph::AxisMap& map) {
    return Axis{map, Divider(map.divisor), 1 / float(map.divisor)};
  };
  Sampling sampling = input.filter == graph::Filter::linear ? Sampling::linear : Sampling::nearest;
  if (input.x.is_identity() && input.y.is_identity()) sampling = Sampling::none;
  return {planes[input.plane], axis(input.x), axis(input.y), sampling};
}

/// Appends a pass's steps, and the readers of their operands. The job's readers start at `base`.
void append_steps(const JobBuilder& builder, const PlannedPass& planned, Index base,
                  std::vector<PlaneReader>& readers, std::vector<DeviceStep>& steps) {
  const Pass& pass = builder.graph.passes()[planned.number];
  std::size_t read = pass.inputs.size();
  for (std::size_t i = 0; const graph::Step& step : pass.steps) {
    steps.push_back({step.function, step.input ? int(std::ssize(readers) - base) : -1,
                     builder.weights[planned.number].constants[i++]});
    if (step.input) readers.push_back(reader_of(planned.reads[read++], builder.planes));
  }
}

/// Shares out the taps of a pool until there are threads enough for a large GPU. It goes by the
/// whole plane, so that every tile adds in the same order.
int pool_lane_bits(const Pass& pass, const graph::PlannedPlane& plane) {
  const Index threads = plane.width * divide_up(plane.height, 4) * divide_up(pass.channels, 4);
  int bits = 0;
  while (bits < 5 && (2 << bits) <= pass.x.taps * pass.y.taps && (threads << bits) < 65'536) ++bits;
  return bits;
}

Loading loading_of(const PlaneReader& reader, bool in_half) {
  const Format format = in_half ? Format::halves : Format::floats;
  if (reader.sampling == Sampling::linear || reader.plane.format != format)
    return Loading::converted_quads;
  return reader.plane.cell_bytes < chunk_bytes ? Loading::quads : Loading::chunks;
}

/// Takes a last ReLU, and a sum before it, out of the steps of a stage that gives halves.
void move_steps_to_halves(TiledStage& stage, std::span<const DeviceStep> steps,
                          std::span<const PlaneReader> readers) {
  const auto last = [&] { return steps[stage.first_step + stage.step_count - 1]; };
  stage.rectifies = stage.step_count > 0 && last().function == graph::Function::relu;
  if (stage.rectifies) --stage.step_count;
  if (stage.step_count == 0 || last().function != graph::Function::add || last().reader < 0 ||
      loading_of(readers[last().reader], true) == Loading::converted_quads) {
    return;
  }
  stage.addend = last().reader;
  --stage.step_count;
}

/// If the first stage pairs cells, its window goes over the pairs. A stride of 2 needs only those
/// that start in even columns.
void pair_columns(TiledJob& job) {
  AxisWindow& x = job.stages[0].x;
  job.column_step = 1;
  if (!job.stages[0].filters.pairs_cells) return;
  job.column_step = x.stride == 2 ? 2 : 1;
  job.partner = x.dilation;
  x = {divide_up(x.taps, 2), x.stride / job.column_step, 2 * x.dilation / job.column_step, x.start};
}

/// Its input in shared memory has zeros around the plane, and no other border.
bool can_be_later_stage(const JobBuilder& builder, const PlannedPass& planned) {
  const Pass& pass = builder.graph.passes()[planned.number];
  const std::optional<Filters>& filters = builder.weights[planned.number].filters;
  if (!filters || filters->pairs_cells || pass.inputs.size() > 1 || pass.x.stride > 1 ||
      pass.y.stride > 1)
    return false;
  const auto stays_inside = [](const graph::Window& window, int start, Index cells, int length) {
    return start >= 0 && start + in_numbers(window, 0).span(int(cells)) <= length;
  };
  const graph::PlannedPlane& written = builder.plan.planes[planned.number + 1];
  return pass.border == graph::Border::zero ||
         (stays_inside(pass.x, planned.x_start, written.width, planned.reads[0].x.length) &&
          stays_inside(pass.y, planned.y_start, written.height, planned.reads[0].y.length));
}

bool reads_as_stored(const graph::AxisMap& map, Index length) {
  return map.is_identity() && map.length == length;
}

}  // namespace

std::vector<StoredPlane> describe_planes(const graph::Graph& graph, const graph::Plan& plan,
                                         bool in_half) {
  std::vector<StoredPlane> planes;
  for (int number = 0; number <= graph.output(); ++number) {
    const int channels = graph.channels(number);
    const Rect& rect = plan.planes[number].region;
    StoredPlane plane{.format = Format::floats,
                      .channels = channels,
                      .quads = divide_up(channels, 4),
                      .cell_bytes = 4 * round_up(channels, 4),
                      .region = {int(rect.x), int(rect.y), int(rect.width), int(rect.height)}};
    if (channels == 1) {
      plane.format = Format::single;
      plane.cell_bytes = 4;
    } else if (in_half && number != plan.output && std::ranges::count(plan.given, number) == 0 &&
               number != 0 && graph.passes()[number - 1].operation != Operation::reduce_mean) {
      plane.format = Format::halves;
      if (plane.quads > 1) plane.quads = round_up(plane.quads, 2);
      plane.cell_bytes = 8 * plane.quads;
    }
    planes.push_back(plane);
  }
  return planes;
}

DirectJob JobBuilder::direct(const PlannedPass& planned, std::vector<PlaneReader>& readers,
                             std::vector<DeviceStep>& steps) const {
  const Pass& pass = graph.passes()[planned.number];
  const PassWeights& own = weights[planned.number];
  const StoredPlane& output = planes[planned.number + 1];
  const Index base = std::ssize(readers);
  for (std::size_t i = 0; i < pass.inputs.size(); ++i)
    readers.push_back(reader_of(planned.reads[i], planes));
  append_steps(*this, planned, base, readers, steps);

  AxisWindow x = in_numbers(pass.x, planned.x_start);
  AxisWindow y = in_numbers(pass.y, planned.y_start);
  if (pass.operation == Operation::reduce_mean) {
    if (pass.width == 1) x = {int(planned.reduced.width), 1, 1, int(planned.reduced.x)};
    if (pass.height == 1) y = {int(planned.reduced.height), 1, 1, int(planned.reduced.y)};
  }
  const bool pools =
      pass.operation == Operation::max_pool || pass.operation == Operation::mean_pool;
  return {.operation = pass.operation,
          .border = pass.border,
          .x = x,
          .y = y,
          .output = output,
          .input = readers[base],
          .input_count = int(pass.inputs.size()),
          .step_count = int(pass.steps.size()),
          .weights = own.direct,
          .biases = own.biases,
          .weight_quads = own.direct_quads,
          .taps_across = Divider(x.taps),
          .block = Divider(pass.block),
          .quads = Divider(output.quads),
          .columns = Divider(output.region.width),
          .lane_bits = pools ? pool_lane_bits(pass, plan.planes[planned.number + 1]) : 0,
          .overflowed = overflowed};
}

bool JobBuilder::is_sum(const PlannedPass& planned) const {
  const Pass& pass = graph.passes()[planned.number];
  const graph::PlannedPlane& written = plan.planes[planned.number + 1];
  return pass.operation == Operation::copy && pass.x == graph::Window{} &&
         pass.y == graph::Window{} && planned.reads[0].x.length == written.width &&
         planned.reads[0].y.length == written.height && pass.steps.size() == 1 &&
         pass.steps[0].function == graph::Function::add && pass.steps[0].input &&
         std::ranges::all_of(planned.reads, [&](const PlannedInput& input) {
           return loading_of(reader_of(input, planes), weights.in_half()) == Loading::chunks;
         });
}

bool JobBuilder::can_fuse_last(Chain chain) const {
  const PlannedPass& planned = chain.back();
  const Pass& pass = graph.passes()[planned.number];
  const int plane = chain[chain.size() - 2].number + 1;
  const PlannedInput& input = planned.reads[0];
  const Operation before = graph.passes()[plane - 1].operation;
  const bool fits = pass.operation == Operation::depth_to_space
                        ? before == Operation::convolution && pass.block == 2 &&
                              pass.channels == 1 && planned.reads.size() == 1
                        : before != Operation::depth_to_space &&
                              planes[plane].format != Format::single &&
                              can_be_later_stage(*this, planned);
  if (!fits || input.plane != plane || !reads_as_stored(input.x, plan.planes[plane].width) ||
      !reads_as_stored(input.y, plan.planes[plane].height)) {
    return false;
  }
  Index reads = 0;
  for (const PlannedPass& other : plan.passes)
    reads += std::ranges::count(other.reads, plane, &PlannedInput::plane);
  Index readers = 1;
  Index steps = 0;
  for (const PlannedPass& stage : chain) {
    readers += std::ssize(stage.reads) - 1;
    steps += std::ssize(graph.passes()[stage.number].steps);
  }
  return reads == 1 && std::ssize(chain) <= TiledJob::max_stages &&
         readers <= TiledJob::max_readers && steps <= TiledJob::max_steps;
}

TiledLaunch JobBuilder::tiled(Chain chain) const {
  const bool in_half = weights.in_half();
  TiledLaunch launch{in_half ? TiledKernel::lean_halves : TiledKernel::floats};
  TiledJob& job = launch.job;
  const PlannedPass& loaded = chain[0];
  const bool sums = !weights[loaded.number].filters;
  if (sums) chain = chain.subspan(1);
  const PlannedPass& last = chain.back();
  job.enlarges = !weights[last.number].filters;
  job.enlarged = planes[last.number + 1];
  if (job.enlarges) chain = chain.first(chain.size() - 1);
  const Pass& first = graph.passes()[chain[0].number];
  job.input_count = sums ? 2 : int(first.inputs.size());
  job.border = first.border;
  job.output = planes[chain.back().number + 1];
  job.overflowed = overflowed;

  std::vector<PlaneReader> readers;
  const std::vector<int>& first_quads = weights[chain[0].number].first_quads;
  for (int i = 0; i < job.input_count; ++i) {
    const PlaneReader& reader = readers.emplace_back(reader_of(loaded.reads[i], planes));
    const Loading loading = loading_of(reader, in_half);
    const int units = loading == Loading::chunks ? reader.plane.cell_bytes / chunk_bytes
                                                 : first_quads[i + 1] - first_quads[i];
    job.inputs[i] = sums ? TiledInput{i == 0 ? Loading::sums : Loading::addend, 0, Divider(units)}
                         : TiledInput{loading, first_quads[i], Divider(units)};
  }
  std::vector<DeviceStep> steps;
  for (const PlannedPass& planned : chain) {
    const Pass& pass = graph.passes()[planned.number];
    TiledStage& stage = job.stages[job.stage_count++];
    stage = {.x = in_numbers(pass.x, planned.x_start),
             .y = in_numbers(pass.y, planned.y_start),
             .filters = *weights[planned.number].filters,
             .biases = weights[planned.number].biases,
             .channels = pass.channels,
             .region = planes[planned.number + 1].region,
             .first_step = int(steps.size()),
             .step_count = int(pass.steps.size()),
             .addend = -1};
    append_steps(*this, planned, 0, readers, steps);
    if (!in_half) continue;
    const bool is_last = &planned == &chain.back();
    const bool ends_narrow = is_last && pass.channels <= 4;
    if (!ends_narrow && (!is_last || job.output.format == Format::halves))
      move_steps_to_halves(stage, steps, readers);
    if (!ends_narrow && stage.step_count > 0) launch.kernel = TiledKernel::halves;
    stage.in_registers = job.stage_count > 1 && pass.x == graph::Window{} &&
                         pass.y == graph::Window{} &&
                         stage.region == planes[planned.number].region &&
                         std::max(pass.channels, graph.input_channels(pass)) <= group_channels;
  }
  if (job.enlarges) {
    append_steps(*this, last, 0, readers, steps);
    job.stages[job.stage_count - 1].step_count += int(graph.passes()[last.number].steps.size());
  }
  pair_columns(job);
  std::ranges::copy(readers, job.readers);
  std::ranges::copy(steps, job.steps);
  return launch;
}

}  // namespace texelnet::cuda::passes
