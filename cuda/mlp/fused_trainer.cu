// Training in fp16, as two kernels a step. The first takes the batch forward and back, and leaves a
// partial gradient for each block. The second sums those in a fixed order, so that a seed gives the
// same weights every time, and applies Adam to the master weights in fp32.

#include <bit>

#include "cuda/mlp/network_trainer.h"
#include "cuda/mlp/training_block.cuh"
#include "cuda/runtime/recording.h"

namespace texelnet::cuda {
namespace {

constexpr int most_block_rows = 128;

struct StepJob {
  const mlp::Step* step;
  const int* numbers;  ///< of the batch's examples
  const uint4* records;
  Fp16Parameters parameters;
  float* gradients;  ///< one for each block
  int block_rows, blocks;
};

/// A block owns `Rows` examples at a time.
template <int Rows>
__global__ void __launch_bounds__(training_threads, 2)
    gradient_kernel(const __grid_constant__ TrainingPlan plan, const StepJob job) {
  extern __shared__ uint4 shared[];
  const TrainingBlock<Rows> block(plan, job.parameters, reinterpret_cast<__half*>(shared));
  const int start = blockIdx.x * Rows, apart = gridDim.x * Rows, count = int(job.step->count);
  const int* numbers = job.numbers + threadIdx.x / block.row_threads;
  const auto record = [&](int number) { return job.records + Index(number) * plan.record_pieces; };
  auto early = block.begin_gather(record(numbers[start]));
  block.clear();

  for (int first = start; first < count; first += apart) {
    const int next = numbers[first + apart < count ? first + apart : first];
    block.finish_gather(early);
    __syncthreads();
    for (int layer = 0; layer < plan.count - 1; ++layer) {
      block.forward_hidden(plan.layers[layer]);
      __syncthreads();
    }
    block.forward_head();
    __syncthreads();
    block.output_deltas(count - first);
    __syncthreads();
    for (int layer = plan.count - 1; layer > 0; --layer) {
      block.backward(plan.layers[layer], plan.layers[layer - 1]);
      __syncthreads();
    }
    early = block.begin_gather(record(next));
    block.gradient(job.gradients + Index(blockIdx.x) * plan.gradient_size, first != start);
    __syncthreads();
  }
}

__device__ void store_copies(Fp16Parameters copies, GradientCell cell, float value) {
  if (cell.forward >= 0) copies.weights[cell.forward] = __float2half(value);
  if (cell.backward >= 0) copies.weights[cell.backward] = __float2half(value);
  if (cell.bias >= 0) copies.biases[cell.bias] = value;
}

/// A block owns `blockDim.x` quads of the gradient, and each row of its threads sums a share of the
/// partial gradients. Then a thread owns a parameter.
__global__ void __launch_bounds__(256)
    update_kernel(const StepJob job, int size, const GradientCell* cells, AdamState state) {
  __shared__ float4 sums[256];
  const int thread = threadIdx.y * blockDim.x + threadIdx.x;
  const int own = 4 * blockIdx.x * blockDim.x + thread;
  const GradientCell cell = thread < 4 * blockDim.x && own < size ? cells[own] : GradientCell{};
  const mlp::Step step = *job.step;
  const int parts = min(job.blocks, divide_up(int(step.count), job.block_rows));
  const int quad = min(blockIdx.x * blockDim.x + threadIdx.x, size / 4 - 1);
  float4 sum{};
#pragma unroll 4
  for (int part = threadIdx.y; part < parts; part += blockDim.y) {
    const float4 one =
        __ldcg(reinterpret_cast<const float4*>(job.gradients + Index(part) * size) + quad);
    sum = {sum.x + one.x, sum.y + one.y, sum.z + one.z, sum.w + one.w};
  }
  sums[thread] = sum;
  const int i = max(cell.parameter, 0);
  float parameter = 0, mean = 0, square = 0;
  if (cell.parameter >= 0)
    parameter = state.parameters[i], mean = state.means[i], square = state.squares[i];
  __syncthreads();
  if (cell.parameter < 0) return;

  float total = 0;
  for (int y = 0; y < blockDim.y; ++y)
    total += reinterpret_cast<const float*>(sums + y * blockDim.x)[thread];
  step.update(total / delta_scale, parameter, mean, square);
  state.parameters[i] = parameter, state.means[i] = mean, state.squares[i] = square;
  store_copies(job.parameters, cell, parameter);
}

/// Each example's inputs and targets side by side, so that one access to memory fetches both.
Buffer<uint4> pack_records(const Device& device, const mlp::Examples& examples,
                           const TrainingPlan& plan) {
  const int inputs = int(examples.inputs.columns()), targets = int(examples.targets.columns());
  const int input_words = 8 * plan.layers[0].input_steps, words = 4 * plan.record_pieces;
  Buffer<uint4> records(device, examples.size() * plan.record_pieces);
  Buffer<float> some_inputs(device), some_targets(device);
  const Index piece = std::max<Index>((1 << 24) / words, 1);
  for (Index first = 0; first < examples.size(); first += piece) {
    const Index count = std::min(piece, examples.size() - first);
    for_each(
        device, count * words,
        [=, x = some_inputs.borrow_or_upload(examples.inputs.row_range(first, count)),
         y = some_targets.borrow_or_upload(examples.targets.row_range(first, count)),
         to = reinterpret_cast<unsigned*>(records.data()) + first * words] __device__(Index i) {
          const Index row = i / words;
          const int word = int(i % words), target = word - input_words;
          const auto input = [&](int k) { return k < inputs ? x[row * inputs + k] : 0; };
          to[i] = target < 0 ? pack_half2(input(2 * word), input(2 * word + 1))
                             : __float_as_uint(target < targets ? y[row * targets + target] : 0);
        });
  }
  return records;
}

Index shared_bytes(const TrainingPlan& plan, int rows) {
  return rows * sizeof(__half) * plan.row_halves;
}

/// As many as fit, but for a small batch few enough to spread it over the GPU.
int rows_in_block(const Device& device, const TrainingPlan& plan, Index batch) {
  int rows = most_block_rows;
  while (rows > 16 && (shared_bytes(plan, rows) > device.max_shared_bytes() ||
                       batch / rows < device.multiprocessors() / 2)) {
    rows /= 2;
  }
  return rows;
}

auto gradient_kernel_for(int rows) {
  constexpr std::array all{gradient_kernel<16>, gradient_kernel<32>, gradient_kernel<64>,
                           gradient_kernel<most_block_rows>};
  return all[std::countr_zero(unsigned(rows) / 16)];
}

class FusedTrainer final : public NetworkTrainer {
 public:
  FusedTrainer(const Device& device, const mlp::TrainingTask& task, const TrainingPlan& plan)
      : NetworkTrainer(device, task),
        plan_(plan),
        block_rows_(rows_in_block(device, plan, task.batch_size())),
        padded_batch_(round_up(task.batch_size(), block_rows_)),
        round_steps_(std::clamp<Index>((1 << 22) / padded_batch_, 1, 32)),
        kernel_(gradient_kernel_for(block_rows_)),
        records_(pack_records(device, task.examples, plan)),
        cells_(device, gradient_cells(plan, task.network)),
        weights_(device, plan.fp16_weights),
        biases_(device, plan.padded_biases),
        gradients_(device),
        steps_(device, round_steps_),
        numbers_(device, round_steps_ * padded_batch_) {
    allow_all_shared_memory(device, kernel_);
    blocks_ = int(std::min<Index>(
        padded_batch_ / block_rows_,
        resident_blocks(device, kernel_, training_threads, shared_bytes(plan, block_rows_))));
    gradients_.reserve(Index(blocks_) * plan.gradient_size);
    weights_.clear();
    biases_.clear();
    copy_parameters();
  }

  mlp::Precision precision() const override { return mlp::Precision::fp16; }

  /// A whole round of steps is one CUDA graph, which reads what differs from device memory.
  void step(Index count) override {
    for (; count > 0; count -= round_steps_) {
      std::vector<mlp::Step> steps;
      while (std::ssize(steps) < std::min(count, round_steps_)) steps.push_back(next_step());
      steps_.upload(steps);
      if (count < round_steps_) return queue(count);
      if (!round_) round_.emplace(device(), [&] { queue(round_steps_); });
      round_->replay();
    }
  }

  void restore(const mlp::TrainerState& state) override {
    NetworkTrainer::restore(state);
    copy_parameters();
  }

  // These two are public only because nvcc wants that of a function with a device lambda.

  void copy_parameters() {
    for_each(device(), plan_.gradient_size,
             [cells = cells_.data(), from = adam().parameters, to = copies()] __device__(Index i) {
               if (cells[i].parameter >= 0) store_copies(to, cells[i], from[cells[i].parameter]);
             });
  }

  void queue(Index count) {
    for_each(device(), count * padded_batch_,
             [steps = steps_.data(), batch = int(padded_batch_),
              to = numbers_.data()] __device__(Index i) {
               const mlp::Step& step = steps[int(i) / batch];
               to[i] = int(i) % batch < step.count ? int(step.row(int(i) % batch)) : 0;
             });
    const unsigned shares = std::clamp(std::bit_floor(unsigned(blocks_) / 4), 4U, 32U),
                   quads = 256 / shares;
    for (Index i = 0; i < count; ++i) {
      const StepJob job{steps_.data() + i,
                        numbers_.data() + i * padded_batch_,
                        records_.data(),
                        copies(),
                        gradients_.data(),
                        block_rows_,
                        blocks_};
      launch(device(), kernel_,
             {unsigned(blocks_), training_threads, shared_bytes(plan_, block_rows_)}, plan_, job);
      launch(device(), update_kernel,
             {divide_up(unsigned(plan_.gradient_size) / 4, quads), {quads, shares}}, job,
             plan_.gradient_size, cells_.data(), adam());
    }
  }

 private:
  Fp16Parameters copies() const { return {weights_.data(), biases_.data()}; }

  TrainingPlan plan_;
  int block_rows_, blocks_ = 0;
  Index padded_batch_, round_steps_;
  decltype(&gradient_kernel<16>) kernel_;
  Buffer<uint4> records_;
  Buffer<GradientCell> cells_;
  Buffer<__half> weights_;
  Buffer<float> biases_, gradients_;
  Buffer<mlp::Step> steps_;
  Buffer<int> numbers_;
  std::optional<Recording> round_;
};

}  // namespace

std::unique_ptr<mlp::Trainer> make_fused_trainer(const Device& device,
                                                 const mlp::TrainingTask& task) {
  const std::optional<TrainingPlan> plan = plan_training(task.network);
  if (!plan || shared_bytes(*plan, 16) > device.max_shared_bytes() ||
      task.examples.size() > INT_MAX)
    return nullptr;
  return std::make_unique<FusedTrainer>(device, task, *plan);
}

}  // namespace texelnet::cuda
