#pragma once

#include "graph/plan.h"

/// A graph as shaders see it. A sheet is four channels of a plane, one texel a cell.
namespace texelnet::mlp_gl {

/// What one shader computes: a pass, with the 1 × 1 convolutions that follow it in registers.
struct Kernel {
  int first_pass, last_pass;
  /// A softmax and a mean over both axes take two kernels, so that no invocation's work grows with
  /// the square of a size. This is the first of them, whose plane the graph does not have.
  bool is_first_half = false;
  int plane;               ///< that it writes
  std::vector<int> reads;  ///< each plane once

  bool is_chain() const { return last_pass > first_pass; }
};

/// A graph cut into kernels, with its weights as texels.
class KernelGraph {
 public:
  /// Of the weights. It is also written in shaders/graph/texture_weights.glsl.
  static constexpr int texels_per_row = 1024;

  /// A chain of convolutions is one kernel if its result has at most `chain_sheets` sheets.
  KernelGraph(graph::Graph graph, int chain_sheets);

  const graph::Graph& graph() const { return graph_; }
  const graph::Pass& pass(int number) const { return graph_.passes()[number]; }

  /// In the order in which they run, without those that the output does not depend on.
  const std::vector<Kernel>& kernels() const { return kernels_; }
  std::vector<const Kernel*> kernels(const graph::Plan& plan) const;

  /// The plane between the two halves of a pass.
  int halfway_plane(int pass) const { return graph_.output() + 1 + pass; }

  // These know the halfway planes too.
  int channels(int plane) const;
  int sheets(int plane) const { return divide_up(channels(plane), 4); }
  graph::Extent width(int plane) const;
  graph::Extent height(int plane) const;
  Rect region(const graph::Plan& plan, int plane) const;

  /// The inputs of a pass follow each other in whole sheets, unless all fit in one.
  int input_sheets(const graph::Pass& pass) const;

  /// Whole rows of texels. A pass has a texel for each output sheet for its biases, as many for
  /// each of its steps, and then its weights. A convolution's are in the order input sheet, tap,
  /// output sheet, input lane; those of a depthwise pass are in the order sheet, tap.
  const std::vector<float>& weights() const { return weights_; }
  int first_texel(int pass) const { return first_texels_[pass]; }

  /// The multiply-adds, or the like, for each cell that the kernel writes.
  Index work_per_cell(const graph::Plan& plan, const Kernel& kernel) const;

 private:
  int chain_end(int first, int chain_sheets, const std::vector<int>& readers) const;
  void add_kernels(int first, int last);
  void pack_weights(const graph::Pass& pass);

  graph::Graph graph_;
  std::vector<Kernel> kernels_;
  std::vector<float> weights_;
  std::vector<int> first_texels_;
};

/// The plan's entry for a pass that it runs.
const graph::PlannedPass& planned_pass(const graph::Plan& plan, int number);

/// Calls `allocate(plane)` for the given planes and for each that a kernel writes, in order, and
/// `release(plane)` once the last kernel that reads a written plane has its own.
template <class Allocate, class Release>
void follow_lifetimes(const KernelGraph& graph, const graph::Plan& plan, const Allocate& allocate,
                      const Release& release) {
  const std::vector<const Kernel*> kernels = graph.kernels(plan);
  std::vector<const Kernel*> last_reader(graph.halfway_plane(graph.graph().output()));
  for (const Kernel* kernel : kernels) {
    for (const int plane : kernel->reads) last_reader[plane] = kernel;
  }
  for (const int plane : plan.given) {
    allocate(plane);
    last_reader[plane] = nullptr;
  }
  for (const Kernel* kernel : kernels) {
    allocate(kernel->plane);
    for (const int plane : kernel->reads) {
      if (last_reader[plane] == kernel) release(plane);
    }
  }
}

}  // namespace texelnet::mlp_gl
