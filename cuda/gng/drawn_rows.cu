#include "cuda/gng/stream_job.h"
#include "cuda/runtime/launch.cuh"
#include "gng/drawn.h"

namespace texelnet::cuda {

void write_drawn_rows(const Device& device, const gng::SlotView* graphs, int count, int slots,
                      float* rows) {
  for_each(device, Index(count) * slots, [=] __device__(Index i) {
    const gng::SlotView& graph = graphs[i / slots];
    if (graph.cells != nullptr)
      gng::drawn::write_row(graph, i % slots, rows + i * gng::drawn::columns);
  });
}

}  // namespace texelnet::cuda
