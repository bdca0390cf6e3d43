"""stable-baselines 2.x."""

from baselines_compat.legacy.names import commands
from baselines_compat.legacy.names.unsupported import INTERNAL

VERSION = "2.10.2"
_BASES = {
    "legacy.stable_baselines.base": "BaseRLModel",
    "legacy.stable_baselines.on_policy": "ActorCriticRLModel",
    "legacy.stable_baselines.off_policy": "OffPolicyRLModel",
    INTERNAL: "SetVerbosity TensorboardWriter",
}
_ALGORITHMS = {
    "A2C": "a2c",
    **dict.fromkeys(("PPO1", "PPO2"), "ppo"),
    **dict.fromkeys(("SAC", "TD3"), "continuous"),
    **{name: name.lower() for name in ("ACER", "ACKTR", "DDPG", "DQN", "GAIL", "HER", "TRPO")},
}
_VARIANTS = ("FeedForwardPolicy", "MlpPolicy", "CnnPolicy", "LnMlpPolicy", "LnCnnPolicy")
_TF_LAYERS = "ortho_init mlp conv linear lstm lnlstm conv_to_fc"
_SEQUENCES = "batch_to_seq seq_to_batch"
_FAMILIES = ("Categorical", "MultiCategorical", "DiagGaussian", "Bernoulli")
_DISTRIBUTIONS = " ".join(f"{family}ProbabilityDistribution" for family in ("", *_FAMILIES))
_LOSS_HELPERS = "avg_norm check_shape gradient_add huber_loss q_explained_variance"
_FORMULAS = "calc_entropy=entropy mse sample"
_BUFFERS = "ReplayBuffer PrioritizedReplayBuffer"
_NOISE = "ActionNoise AdaptiveParamNoiseSpec NormalActionNoise OrnsteinUhlenbeckActionNoise"
_MATH = "discount discount_with_boundaries explained_variance explained_variance_2d flatten_arrays unflatten_vector"


def _algorithm(name: str) -> dict[str, str]:
    return {"@stable_baselines": name}


def _policies(name: str) -> dict[str, str]:
    variants = " ".join(f"{variant}={name}_{variant}" for variant in _VARIANTS)
    return {
        "legacy.policies.general": f"{name}Policy BasePolicy nature_cnn",
        "legacy.policies.stock": variants,
        "legacy.policies.registry": "register_policy",
    }


MODULES: dict[str, dict[str, str]] = {
    "": {
        f"legacy.stable_baselines.{module}": " ".join(name for name in _ALGORITHMS if _ALGORITHMS[name] == module)
        for module in _ALGORITHMS.values()
    },
    "a2c{,.a2c}": _algorithm("A2C") | {INTERNAL: "A2CRunner"},
    "acer{,.acer_simple}": _algorithm("ACER") | {"legacy.stable_baselines.acer": "EpisodeStats"},
    "acktr{,.acktr,.acktr_disc}": _algorithm("ACKTR"),
    "ppo1{,.pposgd_simple}": _algorithm("PPO1"),
    "ppo2{,.ppo2}": _algorithm("PPO2")
    | {
        "legacy.common.schedules": "constfn get_schedule_fn",
        "legacy.common.arrays": "safe_mean",
        INTERNAL: "Runner swap_and_flatten",
    },
    "trpo_mpi{,.trpo_mpi}": _algorithm("TRPO"),
    "deepq{,.dqn}": _algorithm("DQN")
    | _policies("DQN")
    | {
        "legacy.common.buffers": _BUFFERS,
        "legacy.baselines.wrappers": "wrap_atari_dqn",
        "legacy.tensorflow.stable_baselines.deepq": "build_act build_train",
    },
    "sac{,.sac}": _algorithm("SAC") | _policies("SAC"),
    "td3{,.td3}": _algorithm("TD3") | _policies("TD3") | {"experience.noise": _NOISE},
    "ddpg{,.ddpg}": _algorithm("DDPG") | _policies("DDPG") | {"experience.noise": _NOISE},
    "ddpg.memory": {INTERNAL: "Memory"},
    "deepq.policies": _policies("DQN") | {"envs.spaces": "Discrete"},
    "ddpg.policies": _policies("DDPG") | {"envs.spaces": "Box"},
    "td3.policies": _policies("TD3") | {"envs.spaces": "Box", "legacy.tensorflow.layers": "mlp"},
    "sac.policies": _policies("SAC")
    | {
        "envs.spaces": "Box",
        "legacy.tensorflow.layers": "mlp",
        "legacy.tensorflow.stable_baselines.sac": "EPS LOG_STD_MAX LOG_STD_MIN apply_squashing_func "
        "clip_but_pass_gradient gaussian_entropy gaussian_likelihood",
    },
    "her{,.her,.replay_buffer,.utils}": _algorithm("HER")
    | {
        "envs.goals": "HERGoalEnvWrapper KEY_ORDER",
        "experience.hindsight": "GoalSelectionStrategy KEY_TO_GOAL_STRATEGY=STRATEGIES",
        "legacy.stable_baselines.hindsight": "HindsightExperienceReplayWrapper",
    },
    "gail{,.model,.dataset.dataset,.dataset.record_expert}": _algorithm("GAIL")
    | {
        "legacy.common.expert_data": "DataLoader ExpertDataset",
        "legacy.stable_baselines.expert_recording": "generate_expert_traj",
    },
    "common.base_class": _BASES | {"legacy.stable_baselines.envs": "_UnvecWrapper=Unvec"},
    "common.callbacks": {
        "legacy.stable_baselines.callbacks": "BaseCallback CallbackList CheckpointCallback ConvertCallback "
        "EvalCallback "
        "EventCallback EveryNTimesteps StopTrainingOnRewardThreshold"
    },
    "common.evaluation": {"legacy.stable_baselines.evaluation": "evaluate_policy"},
    "common.policies": {
        "legacy.policies.general": "BasePolicy ActorCriticPolicy RecurrentActorCriticPolicy FeedForwardPolicy "
        "LstmPolicy nature_cnn",
        "legacy.policies.stock": "MlpPolicy CnnPolicy MlpLstmPolicy CnnLstmPolicy MlpLnLstmPolicy CnnLnLstmPolicy",
        "legacy.policies.registry": "register_policy get_policy_from_name",
        "legacy.tensorflow.layers": f"mlp_extractor conv conv_to_fc linear lstm {_SEQUENCES} np",
        "legacy.tensorflow.inputs": "observation_input",
        "legacy.tensorflow.imports": "tf",
        "legacy.tensorflow.distributions": _DISTRIBUTIONS,
        "legacy.tensorflow.distribution_types": "make_proba_dist_type",
        "envs.spaces": "Discrete",
    },
    "bench{,.monitor}": {
        "logs.monitor": "Monitor",
        "logs.results": "LoadMonitorResultsError get_monitor_files load_results",
    },
    "logger": {
        "logs.logger": "DEBUG INFO WARN ERROR DISABLED Logger configure reset debug info warn error log logkv "
        "logkv_mean logkvs getkvs dumpkvs record_tabular dump_tabular get_dir get_level set_level profile "
        "ProfileKV=profile_kv make_output_format",
        "logs.formats": "KVWriter SeqWriter HumanOutputFormat JSONOutputFormat CSVOutputFormat",
        "logs.tensorboard": "TensorBoardOutputFormat summary_val valid_float_value",
        "legacy.common.log_files": "ScopedConfigure read_csv read_json read_tb",
        "parallel.launch": "mpi_rank_or_zero=rank",
    },
    "results_plotter": {
        "logs.results": "load_results",
        "legacy.common.plots": "COLORS EPISODES_WINDOW POSSIBLE_X_AXES X_EPISODES X_TIMESTEPS X_WALLTIME main "
        "plot_curves plot_results rolling_window ts2xy window_func np plt",
    },
    "common": {
        "legacy.common.console": "colorize fmt_item fmt_row",
        "legacy.common.arrays": f"Dataset {_MATH}",
        "legacy.common.misc": "boolean_flag zipsame",
        "cmd_util": "make_vec_env set_global_seeds",
        **_BASES,
    },
    "common.atari_wrappers": {
        "atari.wrappers": "ClipRewardEnv EpisodicLifeEnv FireResetEnv FrameStack LazyFrames MaxAndSkipEnv "
        "NoopResetEnv ScaledFloatFrame WarpFrame make_atari wrap_deepmind"
    },
    "common.cmd_util": {
        "cmd_util": "arg_parser atari_arg_parser make_atari_env make_mujoco_env make_robotics_env make_vec_env "
        "mujoco_arg_parser robotics_arg_parser set_global_seeds Monitor DummyVecEnv SubprocVecEnv make_atari "
        "wrap_deepmind"
    },
    "common.vec_env{,.base_vec_env,.dummy_vec_env,.subproc_vec_env,.vec_check_nan,.vec_frame_stack,.vec_normalize,"
    ".vec_video_recorder}": {
        "vec": "AlreadySteppingError NotSteppingError VecEnv VecEnvWrapper DummyVecEnv SubprocVecEnv VecFrameStack",
        "legacy.common.vec_envs": "CloudpickleWrapper VecCheckNan VecVideoRecorder",
        "legacy.common.normalize": "VecNormalize sync_envs_normalization unwrap_vec_normalize",
    },
    "common.vec_env.util": {"vec.buffers": "copy_obs_dict dict_to_obs obs_space_info"},
    "common.bit_flipping_env": {"legacy.common.toy_envs": "BitFlippingEnv"},
    "common.identity_env": {
        "legacy.common.toy_envs": "IdentityEnv IdentityEnvBox IdentityEnvMultiBinary IdentityEnvMultiDiscrete"
    },
    "{common.buffers,deepq.replay_buffer}": {"legacy.common.buffers": _BUFFERS},
    "common.segment_tree": {
        "experience.segment_tree": "SegmentTree MinSegmentTree SumSegmentTree",
        "@numpy": "unique",
    },
    "common.cg": {"optimization.conjugate_gradient": "conjugate_gradient"},
    "common.console_util": {"legacy.common.console": "colorize fmt_item fmt_row"},
    "common.dataset": {"legacy.common.arrays": "Dataset iterbatches"},
    "common.env_checker": {"legacy.common.env_checker": "check_env"},
    "common.math_util": {"legacy.common.arrays": f"{_MATH} safe_mean scale_action unscale_action"},
    "common.misc_util": {
        "legacy.common.misc": "boolean_flag flatten_lists zipsame",
        "parallel.launch": "mpi_rank_or_zero=rank",
        "support.seeds": "set_global_seeds",
    },
    "common.mpi_moments": {"legacy.common.mpi": "mpi_mean mpi_moments"},
    "{common.noise,ddpg.noise}": {"experience.noise": _NOISE},
    "common.running_mean_std": {"support.running_stats": "RunningMeanStd"},
    "common.schedules": {
        "legacy.common.schedules": "ConstantSchedule LinearSchedule PiecewiseSchedule SCHEDULES Schedule Scheduler "
        "constant constfn double_linear_con double_middle_drop get_schedule_fn linear_interpolation "
        "linear_schedule middle_drop"
    },
    "common.tile_images": {"vec.base": "tile_images"},
    "common.tf_util": {
        "legacy.tensorflow.layers": _SEQUENCES,
        "legacy.tensorflow.baselines.layers": "conv2d flattenallbut0 normc_initializer",
        "legacy.tensorflow.sessions": "ALREADY_INITIALIZED in_session initialize make_session single_threaded_session",
        "legacy.tensorflow.tf_util": "function=strict_function switch",
        "legacy.tensorflow.variables": "GetFlat SetFromFlat flatgrad get_globals_vars get_trainable_vars "
        "outer_scope_getter",
        "legacy.tensorflow.losses": _FORMULAS,
        "legacy.tensorflow.stable_baselines.keywords": f"{_LOSS_HELPERS} display_var_info intprod leaky_relu "
        "numel var_shape",
        "legacy.tensorflow.stable_baselines.graph_free": "get_available_gpus is_image total_episode_reward_logger",
        "legacy.baselines.variables": "load_state save_state",
    },
    "common.tf_layers": {"legacy.tensorflow.layers": _TF_LAYERS},
    "common.input": {"legacy.tensorflow.inputs": "observation_input"},
    "common.mpi_adam": {
        "legacy.tensorflow.mpi_adam": "MpiAdam=StableMpiAdam",
        "legacy.tensorflow.stable_baselines.mpi_checks": "main=check_adam",
    },
    "common.mpi_running_mean_std": {
        "legacy.tensorflow.running_stats": "RunningMeanStd",
        "legacy.tensorflow.stable_baselines.mpi_checks": "main=check_statistics",
    },
    "common.distributions": {
        "legacy.tensorflow.distributions": f"{_DISTRIBUTIONS} shape_el",
        "legacy.tensorflow.distribution_types": "make_proba_dist_type "
        + " ".join(f"{name}Type" for name in _DISTRIBUTIONS.split()),
        "legacy.tensorflow.layers": "linear",
    },
    "common.runners": {INTERNAL: "AbstractEnvRunner traj_segment_generator"},
    "common.save_util": {INTERNAL: "is_json_serializable data_to_json json_to_data params_to_bytes bytes_to_params"},
    "a2c.utils": {
        "legacy.common.schedules": "Scheduler",
        "legacy.common.arrays": "discount_with_dones",
        "legacy.tensorflow.layers": f"{_TF_LAYERS} {_SEQUENCES}",
        "legacy.tensorflow.losses": _FORMULAS,
        "legacy.tensorflow.stable_baselines.keywords": f"{_LOSS_HELPERS} calc_entropy_softmax get_by_index",
        "legacy.tensorflow.variables": "find_trainable_variables=all_trainable_variables",
        "legacy.tensorflow.stable_baselines.graph_free": "make_path total_episode_reward_logger",
        "legacy.stable_baselines.acer": "EpisodeStats",
    },
    "acer.buffer": {INTERNAL: "Buffer"},
    "acktr.{kfac,kfac_utils}": {INTERNAL: "KfacOptimizer gmatmul clipout_neg detect_min_val factor_reshape"},
    **commands("stable_baselines"),
    "gail.run_mujoco": {"legacy.commands.gail": "argsparser get_task_name main runner"},
    "deepq.build_graph": {
        "legacy.tensorflow.stable_baselines.deepq": "build_act build_act_with_param_noise build_train",
        "legacy.tensorflow.q_learning": "default_param_noise_filter",
        "legacy.tensorflow.variables": "absolute_scope_name scope_name scope_vars",
    },
    "gail.adversary": {INTERNAL: "TransitionClassifier"},
    "trpo_mpi.utils": {INTERNAL: "add_vtarg_and_adv traj_segment_generator"},
}
