"""An old file whose policy class is absent gives the network that it had, or is refused."""

import base64
import json

import numpy as np
import pytest
from stable_baselines import PPO2

from baselines_compat.support import archive
from baselines_compat.support.errors import UserError
from tests.helpers import ROOT
from tests.legacy.model_files.test_model_files import PLAIN, rezipped

# The old stack saved these from classes in its script, which the pickles hold whole.
WHOLE = ROOT / "tests/legacy/models" / "absent"


def naming(module, name, source=PLAIN):
    entries = archive.unzip(source, source)
    policy = {":serialized:": base64.b64encode(f"c{module}\n{name}\n.".encode()).decode()}
    return rezipped(entries | {"data": json.dumps(json.loads(entries["data"]) | {"policy": policy})})


@pytest.mark.parametrize("path", [("mine", "Wide"), ("mine", "MlpPolicy"), ("utils.utils", "CustomMlpPolicy")])
def test_a_modules_class_is_needed_unless_the_activation_is_given(path):
    with pytest.raises(UserError, match=f"{'.'.join(path)}.*--import.*act_fun"):
        PPO2.load(naming(*path))
    model = PPO2.load(naming(*path), custom_objects={"policy_kwargs": {"act_fun": "relu"}})
    assert model.network.architecture.activation == "relu"
    PPO2("MlpPolicy", "CartPole-v1").load_parameters(naming(*path))


def test_the_zoos_class_is_known():
    model = PPO2.load(naming("utils.utils", "CustomMlpPolicy", WHOLE / "Plain.zip"))
    assert model.network.architecture.activation == "tanh"


@pytest.mark.parametrize(("name", "activation"), [("Plain", "tanh"), ("Inherited", "elu")])
def test_a_scripts_class_is_read(name, activation):
    assert PPO2.load(WHOLE / f"{name}.zip").network.architecture.activation == activation


def test_a_scripts_own_code_is_not_left_out():
    with pytest.raises(UserError, match="step"):
        PPO2.load(WHOLE / "Stepping.zip").predict(np.zeros(4))
    with pytest.raises(UserError, match="needs its policy's class"):
        PPO2.load(WHOLE / "Helped.zip")
