import pickle

import numpy as np
import pytest

import texelnet

onnx = pytest.importorskip("onnx")


@pytest.fixture
def doubler(tmp_path):
    """A luma network that repeats each pixel twice each way."""
    helper, real = onnx.helper, onnx.TensorProto.FLOAT
    graph = helper.make_graph(
        [
            helper.make_node("Conv", ["x", "w"], ["c"]),
            helper.make_node("DepthToSpace", ["c"], ["y"], blocksize=2),
        ],
        "doubler",
        [helper.make_tensor_value_info("x", real, ["n", 1, "h", "w"])],
        [helper.make_tensor_value_info("y", real, None)],
        [onnx.numpy_helper.from_array(np.ones((4, 1, 1, 1), np.float32), "w")],
    )
    onnx.save(helper.make_model(graph), tmp_path / "doubler.onnx")
    return texelnet.Network(tmp_path / "doubler.onnx")


def test_arrays_of_any_type_and_order_run_in_the_networks_layout(doubler):
    batch = np.arange(60).reshape(5, 6, 1, 2).T
    wanted = batch.repeat(2, 2).repeat(2, 3)
    np.testing.assert_array_equal(doubler(batch), wanted)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(doubler))(batch), wanted)
    assert doubler(batch[:0]).shape == (0, 1, 12, 10)
    assert doubler.info((10, 20))["multiply_adds"] == 800


def test_a_picture_comes_back_as_the_same_kind(doubler, scan):
    np.testing.assert_array_equal(doubler.run_image(scan), scan.repeat(2, 0).repeat(2, 1))
    red = np.full((4, 6, 3), (200, 30, 90), np.uint8)
    np.testing.assert_array_equal(doubler.run_image(red), red.repeat(2, 0).repeat(2, 1))


def test_what_does_not_fit_is_refused_with_its_cause(doubler):
    with pytest.raises(ValueError, match="3 channels"):
        doubler(np.zeros((1, 3, 4, 4)))
    with pytest.raises(ValueError, match="uint8"):
        doubler.run_image(np.zeros((4, 4)))
    with pytest.raises(OSError, match="absent"):
        texelnet.Network("absent.onnx")
