import msgspec
import numpy as np
import pytest

from mingci.metaphor.network import Network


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
