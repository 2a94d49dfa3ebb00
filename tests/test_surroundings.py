"""The user's Keras backend, forks, and limits on memory."""

import os
import pickle
import subprocess
import sys
from pathlib import Path

import pytest
from estimators import ON_IMAGES, images, learned, make, sample
from numpy.testing import assert_allclose

from skts._utils import memory

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs fork and rlimit")


def fit_networks():
    (X, y), table = images(), sample("LSTMImputer")[0]
    imputers = [make(name).fit(table) for name in ("LSTMImputer", "ForecastImputer")]
    cnn = make("CNNClassifier", **ON_IMAGES).fit(X, y)
    return [learned(cnn, X), *(learned(imputer, table) for imputer in imputers)]


def run(script, **environment):
    done = subprocess.run(
        [sys.executable, "-c", script],
        cwd=Path(__file__).parent,
        env=os.environ | environment,
        capture_output=True,
    )
    assert done.returncode == 0, done.stderr.decode()[-2000:]
    return done.stdout


def test_jax_gives_tensorflows_results():
    script = (
        "import pickle, sys, keras; from test_surroundings import fit_networks\n"
        "assert keras.config.backend() == 'jax'\n"
        "sys.stdout.buffer.write(pickle.dumps(fit_networks()))"
    )
    results = pickle.loads(run(script, KERAS_BACKEND="jax"))
    for result, expected in zip(results, fit_networks(), strict=True):
        assert_allclose(result, expected, rtol=2e-3, atol=2e-3)


@on_linux
def test_a_forked_child_answers_or_names_the_remedy():
    printed = run("""
import multiprocessing, keras, numpy as np
from skts.classification import CNNClassifier
def fit(_):
    return CNNClassifier(epochs=1).fit(np.ones((2, 1, 20, 20)), [0, 1]).classes_
def in_fork():
    with multiprocessing.get_context("fork").Pool(1) as pool:
        print(pool.map_async(fit, [0]).get(300))
in_fork()
keras.ops.ones(1)  # the user's own use of TensorFlow counts too
try:
    in_fork()
except RuntimeError as error:
    print(error)
""")
    assert printed.startswith(b"[array([0, 1])]") and b"spawn" in printed


@on_linux
def test_too_little_memory_for_tensorflow_is_an_error():
    assert b"Starting TensorFlow" in run("""
import psutil, resource
from skts._neural._keras import load_keras
limit = psutil.Process().memory_info().vms + 2**30
resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
try:
    load_keras()
except MemoryError as error:
    print(error)
""")


V1 = "cgroup", "4:memory:", "memory.limit_in_bytes", "total_rss", 2**63 - 4096
V2 = "cgroup2", "0::", "memory.max", "anon", "max"


@pytest.mark.parametrize("version", [V1, V2])
@pytest.mark.parametrize(
    ("group", "root", "limited"),
    [
        ("/", "/", ""),
        ("/job/step", "/", "job/step"),
        ("/job/step", "/", "job"),
        ("/docker/abc/job", "/docker/abc", "job"),
        ("/elsewhere", "/docker/abc", ""),
    ],
)
def test_container_limits(tmp_path, monkeypatch, version, group, root, limited):
    kind, prefix, limit_file, in_use, unlimited = version
    mount = tmp_path / "mount"
    for name in "", "job", "job/step":
        (folder := mount / name).mkdir()
        (folder / limit_file).write_text(f"{5000 if name == limited else unlimited}\n")
        (folder / "memory.stat").write_text(f"cache 3000\n{in_use} 1000\n")
    (tmp_path / "cgroup").write_text(f"1:cpu:/other\n{prefix}{group}\n")
    (tmp_path / "mountinfo").write_text(f"1 0 0:1 {root} {mount} rw - {kind} x rw\n")
    monkeypatch.setattr(memory, "_PROCESS", tmp_path)
    assert memory.memory_limit() == 4000
