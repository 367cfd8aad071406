#include "cuda/mlp/half_layers.cuh"
#include "cuda/mlp/strips.cuh"

namespace texelnet::cuda {
namespace {

constexpr int row_warps = 4, page_warps = 4;

/// As many tiles as the registers hold: each weight that a warp fetches serves them all.
template <int Width>
constexpr int tiles = Width == 32    ? 4
                      : Width == 256 ? 1
                                     : 2;

/// A warp owns a few tiles of rows. For each step, a lane fetches four neighbouring inputs of each
/// of its rows straight from the table, and rounds them; `rows_order` tells the weights so.
template <int Width>
__global__ void __launch_bounds__(row_warps* warp_size)
    rows_kernel(const __grid_constant__ HalfPlan plan, RowsJob job, int quads) {
  HalfWarp<Width, tiles<Width>> warp(plan);
  const int lane = threadIdx.x % warp_size, steps = plan.layers[0].steps;
  const Index first = (Index(blockIdx.x) * row_warps + threadIdx.x / warp_size) * warp.samples;
  if (first >= job.rows) return;

  const auto* table = reinterpret_cast<const float4*>(job.inputs);
  const float4* rows[2 * tiles<Width>];
#pragma unroll
  for (int i = 0; i < 2 * tiles<Width>; ++i) {
    const Index row = min(first + 8 * i + lane / 4, job.rows - 1);
    rows[i] = table + row * quads + lane % 4;
  }
  warp.start(0);
#pragma unroll 2
  for (int step = 0; step < steps; ++step) {
    Fragment x[tiles<Width>];
#pragma unroll
    for (int i = 0; i < 2 * tiles<Width>; ++i) {
      const float4 four = 4 * step + lane % 4 < quads ? __ldcs(rows[i] + 4 * step) : float4{};
      x[i / 2][i % 2] = pack_half2(four.x, four.y);
      x[i / 2][i % 2 + 2] = pack_half2(four.z, four.w);
    }
    warp.add(0, step, x);
  }
  warp.finish_hidden();
  warp.store_rows(job, first);
  warp.report_overflow(job.overflowed);
}

/// Pads each row with zeros to whole quads.
void pad_rows(const Device& device, const float* from, Index rows, Index columns, float* to) {
  const Index stride = round_up(columns, 4);
  for_each(device, rows * stride, [=] __device__(Index i) {
    to[i] = i % stride < columns ? from[i / stride * columns + i % stride] : 0;
  });
}

std::vector<Slot> rows_order(Index inputs) {
  std::vector<Slot> order(half_stride(inputs));
  for (int slot = 0; slot < std::ssize(order); ++slot) {
    order[slot].input = slot / 16 * 16 + slot % 8 / 2 * 4 + slot % 16 / 8 * 2 + slot % 2;
  }
  return order;
}

/// A block owns a tile of texels, and a warp a run of them at a time: two texels are a tile of 16
/// samples. `ldmatrix` takes an address from each lane and transposes what it finds, so one
/// instruction gathers 16 taps for 16 pixels, in the tensor core's layout.
template <int Width>
__global__ void __launch_bounds__(page_warps* warp_size)
    page_kernel(const __grid_constant__ HalfPlan plan, PageJob job, Strips strips,
                const int* __restrict__ tap_offsets) {
  constexpr int run = 2 * tiles<Width>;
  extern __shared__ uint4 texels[];
  strips.load_tile<4>(job, [&](int i, const float(&x)[8]) {
    texels[i] = {pack_half2(x[0], x[1]), pack_half2(x[2], x[3]), pack_half2(x[4], x[5]),
                 pack_half2(x[6], x[7])};
  });
  __syncthreads();

  HalfWarp<Width, tiles<Width>> warp(plan);
  const int lane = threadIdx.x % warp_size;
  const int* own_offsets = tap_offsets + lane / 16 * 8 + lane % 8;
  for (int first = threadIdx.x / warp_size * run; first < strips.own_rows() * Strips::run_width;
       first += page_warps * run) {
    const int x = first % Strips::run_width, y = first / Strips::run_width;
    const uint4* corner = texels + y * strips.pitch() + x + lane / 8 % 2;
    warp.start(0);
    const auto add_step = [&](int step) {
      const unsigned address = __cvta_generic_to_shared(corner + own_offsets[16 * step]);
      Fragment taps[tiles<Width>];
#pragma unroll
      for (int t = 0; t < tiles<Width>; ++t) load_transposed_tile(taps[t], address + 32 * t);
      warp.add(0, step, taps);
    };
    add_step(0);  // Outside the loop, this one takes the biases as its addends, with no copies.
#pragma unroll 1
    for (int step = 1; step < plan.layers[0].steps; ++step) add_step(step);
    warp.finish_hidden();

    const float2 sums = warp.single_head_sums();
    if (lane % 4 < tiles<Width>) {
      const Activation activation = plan.head().activation;
      strips.store_pixel(job, x + lane % 4 * 2, y, lane / 4, activate(activation, sums.x));
      strips.store_pixel(job, x + lane % 4 * 2 + 1, y, lane / 4, activate(activation, sums.y));
    }
  }
  warp.report_overflow(job.overflowed);
}

/// `ldmatrix` reads eight taps at once, and at full speed if they lie in different banks. So the
/// taps are sorted by bank, and dealt out to the groups of eight like cards.
std::vector<Slot> page_order(const mlp::ImageModel& model, const Strips& strips) {
  std::vector<Slot> by_bank = slots_with_residuals(model.network().layers().front());
  const auto bank = [&](Slot slot) {
    return slot.input < 0 ? 8 : strips.offset(model.taps()[slot.input]) % 8;
  };
  std::stable_sort(by_bank.begin(), by_bank.end(),
                   [&](Slot a, Slot b) { return bank(a) < bank(b); });
  std::vector<Slot> order(by_bank.size());
  const std::size_t groups = order.size() / 8;
  for (std::size_t i = 0; i < order.size(); ++i) order[i % groups * 8 + i / groups] = by_bank[i];
  return order;
}

Index tile_bytes(const Strips& strips) { return sizeof(uint4) * strips.tile_texels(); }

class FusedRows final : public Runner<RowsJob> {
 public:
  FusedRows(const Device& device, const mlp::Network& network, int width)
      : device_(device),
        width_(width),
        inputs_(network.inputs()),
        padded_(device),
        network_(device, network, width, rows_order(network.inputs())) {}

  std::string method() const override { return "fused, tensor cores"; }

  bool needs_half_inputs() const override { return false; }

  void run(const RowsJob& given) override {
    RowsJob job = given;
    const int quads = int(divide_up(inputs_, 4));
    if (inputs_ % 4 != 0 || reinterpret_cast<std::uintptr_t>(job.inputs) % sizeof(float4) != 0) {
      padded_.reserve(job.rows * quads * 4);
      pad_rows(device_, job.inputs, job.rows, inputs_, padded_.data());
      job.inputs = padded_.data();
    }
    with_width(width_, [&](auto width) {
      constexpr int block_rows = row_warps * 16 * tiles<width()>;
      launch(device_, rows_kernel<width()>,
             {unsigned(divide_up(job.rows, block_rows)), row_warps * warp_size}, network_.plan(),
             job, quads);
    });
  }

 private:
  const Device& device_;
  int width_;
  Index inputs_;
  Buffer<float> padded_;
  HalfNetwork network_;
};

class FusedPage final : public Runner<PageJob> {
 public:
  FusedPage(const Device& device, const mlp::ImageModel& model, int width)
      : device_(device),
        kernel_(with_width(width, [](auto constant) { return &page_kernel<constant()>; })),
        strips_{model.reach()},
        order_(page_order(model, strips_)),
        network_(device, model.network(), width, order_),
        offsets_(device) {
    allow_all_shared_memory(device, kernel_);
    std::vector<int> offsets;  // An empty slot repeats its neighbour, which costs no bank.
    for (const Slot slot : order_) {
      offsets.push_back(slot.input >= 0 ? strips_.offset(model.taps()[slot.input])
                                        : offsets.back());
    }
    offsets_.upload(offsets);
  }

  std::string method() const override { return "fused, tensor cores"; }

  void run(const PageJob& job) override {
    const Strips strips = strips_.fitted(device_, job, tile_bytes);
    launch(device_, kernel_, {strips.blocks(job), page_warps * warp_size, tile_bytes(strips)},
           network_.plan(), job, strips, offsets_.data());
  }

 private:
  const Device& device_;
  decltype(&page_kernel<32>) kernel_;
  Strips strips_;
  std::vector<Slot> order_;
  HalfNetwork network_;
  Buffer<int> offsets_;
};

}  // namespace

RowsRunner fuse_fp16(const Device& device, const mlp::Network& network) {
  const int width = fused_width(network);
  return width == 0 ? nullptr : std::make_unique<FusedRows>(device, network, width);
}

PageRunner fuse_fp16(const Device& device, const mlp::ImageModel& model) {
  const int width = fused_width(model.network());
  if (width == 0 || tile_bytes({model.reach()}) > device.max_shared_bytes()) {
    return nullptr;
  }
  return std::make_unique<FusedPage>(device, model, width);
}

}  // namespace texelnet::cuda
