#include "cuda/graph/schedule.h"

#include <climits>

namespace texelnet::cuda::passes {

Schedule::Schedule(const Device& device, const Capacity& capacity)
    : device_(device),
      capacity_(capacity),
      readers_(device),
      steps_(device),
      overflowed_(device, std::vector{0}) {}

/// A longer chain saves trips through memory, but neighbouring tiles repeat more of its work. This
/// finds the cuts with the least estimated time, from the last pass back.
std::vector<Schedule::Part> Schedule::partition(const JobBuilder& builder) const {
  const Chain all = builder.plan.passes;
  std::vector<Part> best(all.size());
  std::vector<double> cycles_from(all.size() + 1);
  for (Index first = std::ssize(all) - 1; first >= 0; --first) {
    best[first] = {all.subspan(first, 1)};
    const bool is_tiled = builder.weights[all[first].number].filters.has_value();
    const bool is_sum = builder.is_sum(all[first]);
    const double direct = launch_cycles + double(planes_[all[first].number + 1].bytes()) / 1000;
    cycles_from[first] = is_tiled ? INFINITY : direct + cycles_from[first + 1];
    for (Index count = is_sum ? 2 : 1; (is_tiled || is_sum) && first + count <= std::ssize(all);
         ++count) {
      const Chain chain = all.subspan(first, count);
      if (count > 1 && !builder.can_fuse_last(chain)) break;
      const ShapeChoice choice = choose_shape(builder.tiled(chain), capacity_);
      if (choice.cycles + cycles_from[first + count] >= cycles_from[first]) continue;
      cycles_from[first] = choice.cycles + cycles_from[first + count];
      best[first] = {chain, choice.shape};
    }
  }
  std::vector<Part> parts;
  for (std::size_t first = 0; first < all.size(); first += parts.back().chain.size())
    parts.push_back(best[first]);
  return parts;
}

/// The plan's own buffers will not do, since a chain still reads its inputs while it writes.
void Schedule::allocate_planes(const graph::Plan& plan, const std::vector<Part>& parts) {
  std::vector<int> last_read(planes_.size());
  for (const graph::PlannedPass& pass : plan.passes) {
    for (const graph::PlannedInput& input : pass.reads) last_read[input.plane] = pass.number;
  }
  std::vector<std::vector<int>> tenants;
  for (const int plane : plan.given) {
    tenants.push_back({plane});
    last_read[plane] = INT_MAX;
  }
  for (const Part& part : parts) {
    auto free = std::ranges::find_if(tenants, [&](const std::vector<int>& planes) {
      return last_read[planes.back()] < part.chain.front().number;
    });
    if (free == tenants.end()) free = tenants.emplace(free);
    free->push_back(part.chain.back().number + 1);
  }
  while (memory_.size() < tenants.size()) memory_.emplace_back(device_);
  for (std::size_t i = 0; i < tenants.size(); ++i) {
    Index bytes = 0;
    for (const int plane : tenants[i]) bytes = std::max(bytes, planes_[plane].bytes());
    memory_[i].reserve(bytes);
    for (const int plane : tenants[i]) planes_[plane].data = memory_[i].data();
  }
}

void Schedule::prepare(const graph::Graph& graph, const Weights& weights, const graph::Plan& plan) {
  launches_.clear();
  planes_ = describe_planes(graph, plan, weights.in_half());
  const JobBuilder builder{graph, weights, plan, planes_, overflowed_.data()};
  const std::vector<Part> parts = partition(builder);
  allocate_planes(plan, parts);

  Index reads = 0;
  Index step_count = 0;
  for (const graph::PlannedPass& pass : plan.passes) {
    reads += std::ssize(pass.reads);
    step_count += std::ssize(graph.passes()[pass.number].steps);
  }
  readers_.reserve(reads);
  steps_.reserve(step_count);
  std::vector<PlaneReader> readers;
  std::vector<DeviceStep> steps;
  for (const Part& part : parts) {
    if (part.shape) {
      TiledLaunch launch = builder.tiled(part.chain);
      lay_out(launch, *part.shape, capacity_);
      launches_.emplace_back(launch);
    } else {
      const PlaneReader* own_readers = readers_.data() + readers.size();
      const DeviceStep* own_steps = steps_.data() + steps.size();
      DirectJob job = builder.direct(part.chain[0], readers, steps);
      job.readers = own_readers;
      job.steps = own_steps;
      launches_.emplace_back(job);
    }
  }
  readers_.upload(readers);
  steps_.upload(steps);
}

void Schedule::run() const {
  for (const auto& launch : launches_)
    std::visit([&](const auto& job) { enqueue(device_, job); }, launch);
}

}  // namespace texelnet::cuda::passes
