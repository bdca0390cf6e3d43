"""Habits of old numpy, scipy, matplotlib, scikit-learn and Python. It runs under the runner."""

import base64
import io
import pickle
import sys
import threading
from xml.etree import ElementTree

import matplotlib.pyplot as plt
import numpy as np
import scipy
from PIL import Image


def ragged_lists_are_arrays_of_objects():
    returns = [0.0, np.array([3.0]), np.array([3.0])]
    found = [function(returns).tolist() for function in (np.mean, np.var, np.max, np.sum)]
    assert found == [[2], [2], [3], [6]] and np.shape(returns) == (3,)
    assert np.concatenate([returns, [1]]).shape == np.append(returns, 1).shape == (4,)
    np.savez("episodes", lengths=[[1], [2, 3]])
    assert np.load("episodes.npz")["lengths"].tolist() == [[1], [2, 3]]
    assert pickle.loads(pickle.dumps(np.mean)) is np.mean and np.mean in {sys.modules["numpy"].mean}


def images_are_stretched_to_bytes():
    """The numbers are those of scipy 1.1."""
    assert scipy.misc.bytescale(np.arange(7.0)).tolist() == [0, 43, 85, 128, 170, 213, 255]
    from scipy.misc import imread, imresize, imsave, logsumexp

    assert imresize(np.arange(8.0).reshape(2, 4), (1, 2), "nearest").tolist() == [[182, 255]]
    assert [imresize(np.zeros((3, 15, 21)), size).shape for size in (50, 0.5)] == [(7, 10, 3)] * 2
    imsave("frame.png", np.array([[0.0, 0.5]]))
    assert imread("frame.png").tolist() == imread("frame.png", flatten=True).tolist() == [[0, 255]]
    assert logsumexp([0]) == 0 and Image.ANTIALIAS == Image.LANCZOS


def plots_take_their_old_arguments():
    plt.style.use("seaborn-whitegrid")
    assert plt.rcParams["axes.grid"]
    figure = plt.figure(figsize=(1, 1), dpi=10)
    assert plt.hist([0, 4], 1, normed=True)[0] == 0.25
    plt.grid(b=False)
    plt.xscale("log", basex=2)
    assert not plt.gca().xaxis.get_gridlines()[0].get_visible() and plt.gca().xaxis.get_transform().base == 2
    assert figure.gca(projection="3d") is plt.gca(projection="3d") and plt.gca().name == "3d"
    figure.canvas.set_window_title("Returns")
    figure.savefig(io.BytesIO())
    assert len(figure.canvas.tostring_rgb()) == 300


def scikit_learn_has_its_old_modules():
    from sklearn.cross_validation import train_test_split
    from sklearn.externals import joblib

    assert joblib is sys.modules["joblib"] and train_test_split([1, 2], shuffle=False) == [[1], [2]]


def the_standard_library_has_its_old_names():
    body = ElementTree.fromstring("<body><geom/></body>")
    assert body.getchildren() == body.getiterator("geom") == [body[0]]
    assert threading.current_thread().isAlive() and base64.decodestring(b"YQ==") == b"a"
