#include "gng/cpu_backend.h"

#include "gng/cpu_parts.h"

namespace texelnet::gng {
namespace {

class CpuBackend final : public OnCpu<Backend> {
 public:
  std::unique_ptr<Gas> make_gas(const Rule& rule, Search search, Index streams) override {
    return cpu::make_gas(rule, search, streams);
  }
  std::unique_ptr<BatchEngine> make_batch(const Points& points, const Points& nodes,
                                          int max_nodes) override {
    return cpu::make_batch(points, nodes, max_nodes);
  }
  std::vector<Key> nearest(const Points& points, const Points& nodes) override {
    std::vector<Key> keys(points.count());
    std::ranges::transform(cpu::find_winners(points, 0, 1, points.count(), nodes.values),
                           keys.begin(), &Winners::first);
    return keys;
  }
};

}  // namespace

std::vector<Winners> cpu::find_winners(const Points& points, int first, int step, int count,
                                       MatrixView<const float> nodes) {
  std::vector<Winners> winners(count);
  const auto find = [&](const auto& finder) {
#pragma omp parallel for schedule(dynamic, 1024) if (count > 4096)
    for (int i = 0; i < count; ++i)
      winners[i] = finder.nearest(&points.values(first + i * step, 0));
  };
  if (points.dimensions <= 3) {
    find(BoxTree(nodes.data(), int(nodes.rows())));
  } else {
    find(Scan(nodes.data(), int(nodes.rows()), points.dimensions));
  }
  return winners;
}

std::unique_ptr<Backend> make_cpu_backend() { return std::make_unique<CpuBackend>(); }

}  // namespace texelnet::gng
