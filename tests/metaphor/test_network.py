import msgspec
import numpy as np
import pytest

from mingci.metaphor.network import Block, Network


def test_the_gradients_equal_finite_differences():
    random = np.random.default_rng(0)
    weights = [random.normal(size=shape) for shape in [(5, 3), (3,), (3, 4), (4,)]]
    network, rows, labels = Network(*weights), random.normal(size=(6, 5)), np.arange(6) % 4
    gradients = network._gradients(rows, labels, np.ones((6, 3)))

    def loss():
        return -network.log_probabilities([(rows[:, :2], np.arange(6))], rows[:, 2:])[
            np.arange(6), labels
        ].sum()

    for weight, gradient in zip(msgspec.structs.astuple(network), gradients, strict=True):
        before = loss()
        weight.flat[1] += 1e-6
        assert (loss() - before) / 1e-6 == pytest.approx(gradient.flat[1], abs=1e-3)


def test_a_block_that_is_sometimes_absent_may_be_left_out():
    random = np.random.default_rng(0)
    labels = random.integers(2, size=2000)
    signs = (2 * labels - 1)[:, None]
    rows = np.hstack([signs + random.normal(size=(2000, 1)), signs], dtype=np.float32)
    blocks = [Block(1), Block(1, absence=0.4)]
    network = Network.train(rows, labels, np.arange(2000), blocks=blocks, seed=0)
    whole, part = (np.exp(network.log_probabilities([], each)) for each in (rows, rows[:, :1]))
    assert np.mean(whole.argmax(axis=1) == labels) > 0.97
    assert np.abs(part[:, 1] - 1 / (1 + np.exp(-2 * rows[:, 0]))).mean() < 0.06
