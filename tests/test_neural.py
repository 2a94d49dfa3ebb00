"""The door to Keras: the stream of batches, reuse of models, and failures."""

import itertools
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from estimators import make, series
from numpy.testing import assert_allclose, assert_array_equal

from skts._neural import (
    PLACEHOLDER,
    Network,
    Optimizer,
    _prediction,
    _training,
    predict,
    train,
)
from skts._neural._dropout import use_portable_dropout
from skts._neural._keras import load_keras
from skts._neural._network import reseed


def build_line(keras, name="line"):
    dense = keras.layers.Dense(1, kernel_initializer=PLACEHOLDER)
    return keras.Sequential([keras.Input((1,)), dense], name=name)


def squared_error(ops, targets, outputs):
    return ops.square(targets - outputs)


def fit_line(batches=None, steps=250, rate=0.1, **options):
    x = np.array([[0.0], [1.0]])
    return train(
        Network(build_line),
        batches or itertools.repeat((x, 2 * x + 1)),
        steps=steps,
        loss=squared_error,
        optimizer=Optimizer(rate),
        seed=0,
        **options,
    )


def test_learns_a_line():
    weights, _ = fit_line()
    assert_allclose(
        predict(Network(build_line), weights, np.array([[3]])), 7, atol=0.01
    )


@pytest.mark.parametrize("chunk_bytes", [2**27, 16 * 4])
def test_each_batch_is_used_once_in_order_whatever_the_chunks(monkeypatch, chunk_bytes):
    monkeypatch.setattr(_training, "_CHUNK_BYTES", chunk_bytes)
    # Nothing is learned and the output is 0, so the loss of step k is k.
    batches = ((np.zeros((2, 1)), np.full((2, 1), k**0.5)) for k in itertools.count())
    _, losses = fit_line(batches, steps=11, rate=1e-12, report_every=4)
    assert_allclose(losses, [1.5, 5.5, 9], rtol=1e-5)


def test_an_interrupted_fit_does_not_affect_the_next():
    def interrupt(weights):
        raise KeyboardInterrupt

    _, expected = fit_line()
    with pytest.raises(KeyboardInterrupt):
        fit_line(should_stop=interrupt)
    assert_array_equal(fit_line()[1], expected)


def test_repeated_fits_keep_no_new_graphs_and_spare_earlier_models():
    import gc

    import tensorflow as tf

    def count_graphs():
        gc.collect()
        return sum(issubclass(type(item), tf.Graph) for item in gc.get_objects())

    X, y = series()
    kept = make("CNNClassifier").fit(X, y)
    expected, graphs = kept.predict_proba(X), count_graphs()
    for seed in range(1, 5):
        make("CNNClassifier", random_state=seed).fit(X, y).predict(X)
    assert count_graphs() <= graphs
    assert_array_equal(kept.predict_proba(X), expected)


def test_prediction_does_not_retrace():
    X, y = series()
    model = make("CNNClassifier").fit(X, y)
    model.predict(X), model.predict(X[:1])
    function = _prediction._predictor(model._network()).model.predict_function
    before = function.experimental_get_tracing_count()
    for count in range(1, len(X)):
        model.predict(X[:count].astype(np.float32))
    assert function.experimental_get_tracing_count() == before


def test_threads_that_share_an_architecture_do_not_mix_their_weights():
    X, y = series()

    def run(seed):
        return make("CNNClassifier", random_state=seed).fit(X, y).predict_proba(X)

    with ThreadPoolExecutor(3) as pool:
        assert_array_equal(list(pool.map(run, range(6))), list(map(run, range(6))))


def test_progress_is_shown_only_on_request(capsys):
    fit_line()
    assert capsys.readouterr() == ("", "")
    fit_line(verbose=True)
    assert "250/250" in capsys.readouterr().err


def test_many_architectures_raise_no_alarm_about_retracing(caplog):
    weights = [np.ones((1, 1)), np.zeros(1)]
    for number in range(6):  # TensorFlow warns at the fifth trace in ten calls
        predict(Network(build_line, name=f"line{number}"), weights, np.ones((1, 1)))
    assert "retracing" not in caplog.text


def build_every_layer(keras):
    layers = keras.layers
    lstm = layers.LSTM(
        2,
        kernel_initializer=PLACEHOLDER,
        recurrent_initializer=PLACEHOLDER,
        seed=0,
    )
    return keras.Sequential(
        [
            keras.Input((4, 2)),
            layers.Conv1D(3, 2, kernel_initializer=PLACEHOLDER),
            layers.Bidirectional(lstm),
            layers.Dropout(0.5, seed=0),
            layers.Dense(1, kernel_initializer=PLACEHOLDER),
        ]
    )


def test_reseeding_draws_as_keras_initializers_do():
    model = Network(build_every_layer).build()
    reseed(model, 7)
    weights = {variable.name: variable.numpy() for variable in model.weights}
    recurrent = weights["recurrent_kernel"]
    assert_allclose(recurrent @ recurrent.T, np.eye(2), atol=1e-6)
    # Glorot's limit, for 2 x 2 inputs and 2 x 3 outputs.
    assert 0.5 < np.abs(model.weights[0].numpy()).max() / (6 / 10) ** 0.5 <= 1


def test_dropout_is_independent_across_units_samples_and_steps():
    keras, ones = load_keras(), np.ones((500, 200), "f4")
    layer = keras.layers.Dropout(0.25, seed=0)
    use_portable_dropout(keras.Sequential([layer]))
    first, second = (np.asarray(layer(ones, training=True)) for _ in range(2))
    assert_allclose(np.unique(first), [0, 4 / 3])
    assert abs((first == 0).mean() - 0.25) < 0.01
    assert abs(((first == 0) & (second == 0)).mean() - 0.25**2) < 0.01
    for masks in first, first.T:
        pairs = np.corrcoef(masks)[np.triu_indices(len(masks), 1)]
        assert pairs.std() < 1.2 / masks.shape[1] ** 0.5
    assert_array_equal(layer(ones), ones)


def test_chunks_that_do_not_fit_in_memory_are_refused(monkeypatch):
    monkeypatch.setattr("skts._utils.memory.memory_limit", lambda: 2**27)
    batches = itertools.repeat((np.zeros((2**16, 1)), np.zeros((2**16, 1))))
    with pytest.raises(MemoryError, match="0.3 GiB.*limit here is 0.1 GiB"):
        fit_line(batches)
