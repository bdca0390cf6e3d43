"""Run this on the old stack, in this folder. It saves each model, with its outputs and their gradients."""

import numpy as np
import own_policies
import tensorflow as tf

for name in own_policies.CASES:
    model, stream = own_policies.make(name), np.random.RandomState(0)
    # First weights would hide mistakes in the biases.
    weights = model.get_parameters()
    model.load_parameters({key: value + stream.normal(0, 0.1, value.shape) for key, value in weights.items()})
    model.save(f"own_models/{name}.zip")

    space = model.observation_space
    recorded = {
        "observations": stream.uniform(
            space.low.clip(-2), space.high.clip(None, 255 if space.low.ndim > 1 else 2), (4, *space.shape)
        )
    }
    recorded["observations"] = observations = recorded["observations"].astype(space.dtype)
    recorded["actions"] = actions = stream.uniform(-1, 1, (4, 1))
    if name == "dqn":
        outputs, feed = [model.step_model.q_values], {model.step_model.obs_ph: observations}
    elif name == "ddpg":
        outputs, feed = [model.actor_tf, model.critic_tf], {model.obs_train: observations, model.actions: actions}
    elif name in ("sac", "td3"):
        output = "model/values_fn/qf1/qf1_output/BiasAdd:0"
        policy = model.policy_tf.deterministic_policy if name == "sac" else model.policy_tf.policy
        outputs = [policy, model.graph.get_tensor_by_name(output)]
        feed = {model.observations_ph: observations, model.actions_ph: actions}
    else:
        # The recurrent one takes four steps of one env here, of which the third starts an episode.
        policy = model.train_model
        outputs, feed = [policy.proba_distribution.flatparam(), policy.value_flat], {policy.obs_ph: observations}
        if policy.recurrent:
            feed.update({policy.states_ph: np.full((1, 10), 0.3), policy.dones_ph: [0, 0, 1, 0]})
    with model.graph.as_default():
        variables = tf.trainable_variables()
        gradients = tf.gradients(sum(tf.reduce_mean(tf.sin(output)) for output in outputs), variables)
    fetches = {variable.name: gradient for variable, gradient in zip(variables, gradients) if gradient is not None}
    fetches.update({f"output {index}": output for index, output in enumerate(outputs)})
    np.savez(f"own_models/{name}.npz", **recorded, **model.sess.run(fetches, feed))
