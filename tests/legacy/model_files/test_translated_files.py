"""Models with a script's own graph, where there is no TensorFlow."""

import json
import zipfile

import numpy as np
import pytest
import stable_baselines

from baselines_compat.legacy.model_files import old_code
from baselines_compat.legacy.policies.plain_methods import is_plain
from baselines_compat.legacy.tensorflow.activations import is_stock_activation
from baselines_compat.legacy.tensorflow.stand_in import StandIn
from baselines_compat.support import old_pickles
from baselines_compat.support.errors import UserError
from tests.helpers import ROOT

RELEASED = ROOT / "tests/released/model-2"
ANSWERS = json.loads((RELEASED / "answers.json").read_text())


@pytest.mark.parametrize("name", ANSWERS)
def test_a_released_model_answers_as_it_did(name):
    algorithm, observations, answers = ANSWERS[name].values()
    model = getattr(stable_baselines, algorithm).load(RELEASED / f"{name}.zip", policy_methods=[])
    found = model.predict(observations)[0] if name == "sac" else model.action_probability(observations)
    np.testing.assert_allclose(found, answers, atol=1e-5)


def test_a_model_has_the_lowest_format_that_holds_it(tmp_path):
    stable_baselines.PPO2("MlpPolicy", "CartPole-v1").save(tmp_path / "stock.zip")
    stable_baselines.SAC.load(RELEASED / "sac.zip").save(tmp_path / "own.zip")
    stock, own = (json.loads(zipfile.ZipFile(tmp_path / name).read("model.json")) for name in ("stock.zip", "own.zip"))
    assert (stock["format"], own["format"]) == (3, 2) and "blueprint" not in stock["architecture"]


@pytest.mark.parametrize(
    "damage", [{"groups": {}}, {"groups": []}, {"targets": {"a": "b"}}, {"encoding": "zz"}, {"acting_batch": [0, 1]}]
)
def test_a_damaged_blueprint_is_refused(damage, tmp_path):
    with zipfile.ZipFile(RELEASED / "memory.zip") as whole, zipfile.ZipFile(tmp_path / "model.zip", "w") as damaged:
        content = json.loads(whole.read("model.json"))
        content["architecture"]["blueprint"] |= damage
        for name in whole.namelist():
            damaged.writestr(name, json.dumps(content) if name == "model.json" else whole.read(name))
    with pytest.raises(UserError, match="is not a whole model"):
        stable_baselines.PPO2.load(tmp_path / "model.zip")


PICKLED = """
SCALE = 3
def inner(x, shift=0.5):
    return tf.sigmoid(x) + shift
def act(x):
    return tf.tanh(x) * SCALE + inner(x) / 7
"""


@pytest.mark.parametrize(
    "edit", [("", ""), (" + inner(x) / 7", ""), ("= 3", "= 4"), ("0.5", "0.25"), ("sigmoid", "sin")]
)
def test_an_edited_function_is_not_taken_for_that_in_an_old_file(edit):
    """The file is what the old stack's cloudpickle made of `act`, in a script of that text."""
    script = {}
    exec(PICKLED.replace(*edit), script)
    stored = old_pickles.read(ROOT / "tests/legacy/dumps/activation.pkl")
    assert old_code.is_same(script["act"], stored) == (edit == ("", ""))


def test_new_weights_need_the_policys_class():
    with pytest.raises(UserError, match="Only the policy's own class"):
        stable_baselines.SAC.load(RELEASED / "sac.zip").setup_model()


def test_an_own_activation_that_equals_the_stock_one_needs_no_graph():
    tf = StandIn()

    def swish(x):
        return x * tf.sigmoid(x)

    def leaky_relu(x):
        return tf.nn.leaky_relu(x, alpha=0.01)

    def tanh(x):
        return 2 * tf.nn.tanh(x)

    def relu(x):
        return tf.maximum(x, 0)

    assert list(map(is_stock_activation, (swish, relu, leaky_relu, tanh))) == [True, True, False, False]


def test_a_graph_model_does_not_act_without_a_step_that_may_matter():
    with pytest.raises(UserError, match="own Squashed.step"):
        stable_baselines.SAC.load(RELEASED / "sac.zip").predict(ANSWERS["sac"]["observations"])


@pytest.mark.parametrize(
    ("result", "plain"),
    [("action", True), ("-action", False), ("action * self.allowed", False), ("self.masked(action)", False)],
)
def test_only_a_step_that_runs_the_graph_can_be_done_without(result, plain):
    source = f"""
class Policy:
    kind = "td3"
    def masked(self, action):
        return action.clip(0)
    def step(self, obs):
        action = self.sess.run(self.policy, {{self.obs_ph: obs}})
        return {result}
"""
    exec(source, script := {})
    assert is_plain(script["Policy"], "step") == plain
