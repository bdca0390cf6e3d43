"""What a script is told when it asks for a part of the old graph."""

from typing import NoReturn

_NO_GRAPH = "belonged to TensorFlow's graph, and torch trains the model here"
_INSTEAD = "Use predict(), action_probability(), get_parameters(), or model.network, which is the torch module."
_OF_GRAPH = """
    sess graph params summary target_params step_ops run_ops stats_ops train_op target_ops target_update_op
    target_init_updates target_soft_updates policy_train_op apply_backprop grads_check optim q_runner adam vfadam d_adam
    actor_optimizer critic_optimizer entropy vf_loss pg_loss approxkl clipfrac pg_fisher vf_fisher joint_fisher
    policy_loss actor_loss critic_loss actor_grads critic_grads lossandgrad compute_losses compute_lossandgrad
    compute_fvp compute_vflossandgrad assign_old_eq_new get_flat set_from_flat timed allmean update_target _train_step
    _train polyak_model target_policy target_policy_tf value_target value_fn policy_out policy_proba q_values
    log_ent_coef deterministic_action processed_obs actor_tf critic_tf normalized_critic_tf critic_with_actor_tf
    normalized_critic_with_actor_tf target_q critic_target obs_train obs_target action_target rewards actions
    param_noise_stddev param_noise_actor adaptive_param_noise_actor perturbed_actor_tf perturb_policy_ops
    perturb_adaptive_policy_ops adaptive_policy_distance obs_noise obs_adapt_noise action_adapt_noise old_mean old_std
    renormalize_q_outputs_op obs_rms ret_rms obs_rms_params ret_rms_params stats_names stats_sample names_ops
    tb_seen_steps _param_load_ops
""".split()
_OF_RUNNER = ("model", "obs", "dones", "states")
_LOCALS = {
    **dict.fromkeys(
        "tf_vars is_uninitialized new_uninitialized_vars old_uninitialized_vars coord enqueue_threads".split(),
        f"It {_NO_GRAPH}.",
    ),
    **dict.fromkeys(("names_ops", "values_ops"), "ACER works out its losses only for the logger's rows. Read those."),
    **dict.fromkeys(("buffer", "samples_number"), "ACER's replay is in model.learner.rings()."),
    **dict.fromkeys(("distance", "epoch_adaptive_distances"), "Watch model.param_noise.current_stddev."),
    "eval_qs": "Ask model.policy_tf.value(obs, action) for those.",
}


class NoSession:
    """A model's `sess`. Scripts close it to free its memory, and here that goes with the model."""

    def close(self) -> None:
        pass

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(f"model.sess has no {name!r}. It {_NO_GRAPH}. {_INSTEAD}")


def absent_attribute(owner: object, name: str) -> AttributeError:
    message = f"{type(owner).__name__!r} object has no attribute {name!r}"
    if name in _OF_GRAPH or name.endswith("_ph"):
        message += f". It {_NO_GRAPH}. {_INSTEAD}"
    elif name in _OF_RUNNER and getattr(type(owner), "MANY_ENVS", False):
        message += ". A callback's locals['self'] is always the model. What its runner had is in model.runner."
    return AttributeError(message, name=name, obj=owner)


def absent_local(name: str) -> KeyError:
    advice = _LOCALS.get(name, "This algorithm's loop has no such variable. sorted(locals) lists those that it has.")
    return KeyError(f"locals has no {name!r}. {advice}")
