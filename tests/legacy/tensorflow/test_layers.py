"""The layers, distributions and stock policies have the old stack's variables, first weights and outputs."""

import json
import types

import numpy as np
import pytest
from baselines.common import tf_util
from baselines.common.distributions import CategoricalPd, make_pdtype
from baselines.common.policies import build_policy
from gym import spaces

from baselines_compat.legacy.tensorflow.baselines import models, policies
from baselines_compat.support.errors import UserError
from tests.legacy.tensorflow.recorded import layer_cases

pytestmark = pytest.mark.filterwarnings("ignore:`tf.layers")
RECORDED = json.loads(layer_cases.RECORD.read_text())
MODULES = {
    "models": models,
    "models_of_q": models,
    "q_mlp": models.q_mlp,
    "cnn_to_mlp": models.cnn_to_mlp,
    "ppo1": {"mlp": policies.build_ppo1_mlp, "cnn": policies.build_ppo1_cnn},
}


@pytest.mark.parametrize("name", layer_cases.CASES)
def test_as_on_the_old_stack(tf, name):
    rows = layer_cases.describe(name, tf, **MODULES)
    assert [row[0] for row in rows] == [row[0] for row in RECORDED[name]]
    for index, (row, recorded) in enumerate(zip(rows, RECORDED[name], strict=True)):
        assert row[1:] == pytest.approx(recorded[1:], rel=1e-5, abs=1e-5), (index, row[0])


def test_the_early_dense_layer(tf):
    output = tf_util.dense(tf.ones((1, 3)), 2, "out", tf.constant_initializer(0.5))
    assert [variable.name for variable in tf.global_variables()] == ["out/w:0", "out/b:0"]
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        assert session.run(output).tolist() == [[1.5, 1.5]]


def test_indices_that_are_floats_are_not_taken_for_a_one_hot_vector(tf):
    with pytest.raises(UserError, match="integers, or one-hot"):
        CategoricalPd(tf.zeros((3, 3))).neglogp(tf.constant([0.0, 2.0, 1.0]))


def test_families_are_equal_if_their_spaces_are():
    one, same, other = (make_pdtype(spaces.MultiDiscrete(sizes)) for sizes in ([2, 3], [2, 3], [3, 2]))
    assert one == same != other


def test_a_policy_that_is_built_by_name_saves_and_loads(tf, tmp_path):
    env = types.SimpleNamespace(observation_space=spaces.Box(-1, 1, (3,)), action_space=spaces.Discrete(2))
    with tf.Session() as session:
        policy = build_policy(env, "mlp", num_hidden=4)()
        session.run(tf.global_variables_initializer())
        before = policy.value(np.ones(3))
        policy.save(str(tmp_path / "new" / "policy"))
        session.run([variable.assign(0 * variable) for variable in tf.global_variables()])
        assert policy.value(np.ones(3)) != before
        policy.load(str(tmp_path / "new" / "policy"))
        assert policy.value(np.ones(3)) == before
