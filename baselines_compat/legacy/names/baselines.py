"""OpenAI baselines."""

from baselines_compat.legacy.names import commands
from baselines_compat.legacy.names.unsupported import INTERNAL

VERSION = "0.1.6"
_SAME = "@stable_baselines."
_ARRAYS = (
    "discount discount_with_boundaries explained_variance explained_variance_2d flatten_arrays unflatten_vector ncc"
)
_MISC = "RunningAvg boolean_flag get_wrapper_by_name pickle_load pretty_eta relatively_safe_pickle_dump zipsame"
_CONSOLE = "MESSAGE_DEPTH ccap colorize fmt_item fmt_row get_git_commit get_git_commit_message print_cmd timed"
_NO_BENCHMARKS = "!listed OpenAI's own benchmark suites, which are not offered. Name the envs yourself."
_LAYERS = "conv fc conv_to_fc batch_to_seq seq_to_batch"
_SCOPES = "absolute_scope_name scope_name scope_vars"
_NETWORKS = "mlp cnn cnn_small conv_only impala_cnn lstm cnn_lstm cnn_lnlstm impala_cnn_lstm"

MODULES: dict[str, dict[str, str]] = {
    "logger": {
        "logs.logger": "DEBUG INFO WARN ERROR DISABLED Logger reset debug info warn error log logkv logkv_mean logkvs "
        "getkvs set_level profile profile_kv ProfileKV=profile_kv",
        "legacy.baselines.logger": "configure dumpkvs dump_tabular=dumpkvs get_current get_dir make_output_format "
        "scoped_configure set_comm",
        f"{_SAME}logger": "record_tabular KVWriter SeqWriter HumanOutputFormat JSONOutputFormat CSVOutputFormat "
        "TensorBoardOutputFormat read_csv read_json read_tb",
        "parallel.launch": "get_rank_without_mpi_import=rank",
    },
    "bench{,.monitor,.benchmarks}": {
        "legacy.baselines.wrappers": "Monitor",
        "logs.monitor": "ResultsWriter",
        "logs.results": "LoadMonitorResultsError get_monitor_files load_results",
        _NO_BENCHMARKS: "find_task_for_env_id_in_any_benchmark get_benchmark get_task list_benchmarks "
        "register_benchmark",
    },
    "results_plotter": {
        f"{_SAME}results_plotter": "COLORS EPISODES_WINDOW POSSIBLE_X_AXES X_EPISODES X_TIMESTEPS X_WALLTIME "
        "load_results main rolling_window window_func",
        "legacy.baselines.plots": "Y_REWARD Y_TIMESTEPS plot_curves plot_results split_by_task ts2xy",
    },
    "common": {
        "legacy.common.arrays": f"{_ARRAYS} Dataset=OpenAIDataset",
        "legacy.common.console": _CONSOLE,
        "legacy.common.misc": _MISC,
        "legacy.gym.utils": "EzPickle",
        "legacy.baselines.cmd_util": "set_global_seeds",
    },
    "common.{console_util,math_util,misc_util}": {"@baselines.common": "*"},
    "common.dataset": {"legacy.common.arrays": "Dataset=OpenAIDataset iterbatches"},
    "common.cg": {"optimization.conjugate_gradient": "cg=conjugate_gradient"},
    "common.cmd_util": {
        "cmd_util": "arg_parser robotics_arg_parser",
        "legacy.baselines.cmd_util": "atari_arg_parser common_arg_parser make_atari_env make_env "
        "make_mujoco_env make_robotics_env make_vec_env mujoco_arg_parser=common_arg_parser parse_unknown_args "
        "set_global_seeds",
    },
    "common.atari_wrappers": {f"{_SAME}common.atari_wrappers": "*", "legacy.baselines.wrappers": "FrameStack"},
    "common.wrappers": {"envs.time_limit": "TimeLimit", "legacy.baselines.wrappers": "ClipActionsWrapper"},
    "common.retro_wrappers": {
        "@baselines.common.atari_wrappers": "*",
        "envs.time_limit": "TimeLimit",
        "legacy.baselines.wrappers": "RewardScaler",
        "legacy.baselines.retro_wrappers": "AllowBacktracking Downsample MovieRecord PartialFrameStack Rgb2gray "
        "SonicDiscretizer StochasticFrameSkip make_retro wrap_deepmind_retro",
        INTERNAL: "AppendTimeout StartDoingRandomActionsWrapper",
    },
    "common.vec_env{,.vec_env,.dummy_vec_env,.shmem_vec_env,.subproc_vec_env,.vec_frame_stack,.vec_monitor,"
    ".vec_normalize,.vec_remove_dict_obs,.vec_video_recorder}": {
        "vec": "AlreadySteppingError NotSteppingError VecEnv VecEnvWrapper DummyVecEnv",
        "legacy.common.vec_envs": "CloudpickleWrapper VecVideoRecorder",
        "legacy.baselines.vec_envs": "ShmemVecEnv SubprocVecEnv VecEnvObservationWrapper VecExtractDictObs "
        "VecFrameStack VecMonitor VecNormalize",
        "legacy.common.mpi": "clear_mpi_env_vars",
    },
    "common.vec_env.util": {f"{_SAME}common.vec_env.util": "*"},
    "common.schedules": {f"{_SAME}common.schedules": "*"},
    "common.segment_tree": {f"{_SAME}common.segment_tree": "*"},
    "common.tile_images": {"vec.base": "tile_images"},
    "common.running_mean_std": {
        "support.running_stats": "RunningMeanStd update_mean_var_count_from_moments=merge_moments",
        "legacy.tensorflow.running_stats": "TfRunningMeanStd",
    },
    "common.mpi_moments": {"legacy.common.mpi": "mpi_mean mpi_moments"},
    "common.mpi_util": {
        "legacy.common.mpi": "dict_gather get_local_rank_size mpi_weighted_mean",
        "legacy.tensorflow.stand_in": "setup_mpi_gpus=session",
        "legacy.tensorflow.mpi_adam": "sync_from_root",
        INTERNAL: "gpu_count share_file",
    },
    "common.mpi_fork": {"legacy.common.mpi": "mpi_fork"},
    "common.tests.envs.identity_env": {
        INTERNAL: "DiscreteIdentityEnv BoxIdentityEnv MultiDiscreteIdentityEnv",
    },
    "common.plot_util": {
        "legacy.baselines.plot_util.runs": "Result load_results read_csv read_json",
        "legacy.baselines.plot_util.smoothing": "smooth one_sided_ema symmetric_ema",
        "legacy.baselines.plot_util.figure": "COLORS default_split_fn default_xy_fn plot_results",
        "!is not offered. Fit the table with statsmodels' OLS yourself.": "regression_analysis",
    },
    "common.tf_util": {
        f"{_SAME}common.tf_util": "*",
        "legacy.tensorflow.sessions": "eval=evaluate get_session make_session=make_openai_session",
        "legacy.baselines.variables": "load_state save_state load_variables save_variables",
        "legacy.tensorflow.baselines.layers": "dense",
        "legacy.tensorflow.layers": "lrelu",
        "legacy.tensorflow.tf_util": "_PLACEHOLDER_CACHE adjust_shape function get_placeholder get_placeholder_cached "
        "is_placeholder reset",
        "legacy.tensorflow.variables": f"{_SCOPES} display_var_info intprod minimize_and_clip numel set_value "
        "var_shape",
        "legacy.tensorflow.losses": "categorical_sample_logits=sample fancy_slice_2d huber_loss l2loss "
        "logit_bernoulli_entropy logsigmoid",
        "legacy.tensorflow.baselines.feeds": "BatchInput PlacholderTfInput=PlaceholderTfInput TfInput Uint8Input "
        "ensure_tf_input",
        "legacy.tensorflow.baselines.early_util": "Module argmax clip concatenate dropout file_writer get_parents "
        "lengths_to_mask "
        "max=reduce_max mean=reduce_mean mem_friendly_function min=reduce_min std sum=reduce_sum topsorted var",
        "!is not offered. Start tensorboard --logdir yourself.": "launch_tensorboard_in_background",
    },
    "common.distributions": {
        "legacy.tensorflow.distributions": "shape_el Pd=ProbabilityDistribution "
        + " ".join(f"{name}Pd={name}ProbabilityDistribution" for name in ("Categorical", "DiagGaussian", "Bernoulli")),
        "legacy.tensorflow.baselines.distributions": "make_pdtype PdType CategoricalPdType MultiCategoricalPdType "
        "DiagGaussianPdType BernoulliPdType MultiCategoricalPd",
        "legacy.tensorflow.baselines.layers": "fc",
    },
    "common.input": {
        "legacy.tensorflow.inputs": "observation_input=openai_observation_input observation_placeholder "
        "encode_observation"
    },
    "common.mpi_adam": {"legacy.tensorflow.mpi_adam": "MpiAdam"},
    "common.mpi_adam_optimizer": {"legacy.tensorflow.mpi_adam": "MpiAdamOptimizer check_synced"},
    "common.mpi_running_mean_std": {"legacy.tensorflow.running_stats": "RunningMeanStd"},
    "common.policies": {
        "legacy.tensorflow.baselines.policies": "PolicyWithValue build_policy RunningMeanStd encode_observation "
        "make_pdtype "
        "observation_placeholder",
        "legacy.tensorflow.baselines.layers": "fc",
        "legacy.tensorflow.tf_util": "adjust_shape",
        "legacy.baselines.networks": "get_network_builder",
    },
    "common.runners": {"legacy.baselines.own_learners": "AbstractEnvRunner"},
    "common.models": {
        "legacy.baselines.networks": f"{_NETWORKS} get_network_builder register mapping",
        "legacy.tensorflow.baselines.models": "nature_cnn build_impala_cnn",
        "legacy.tensorflow.baselines.layers": _LAYERS,
        "legacy.tensorflow.running_stats": "RunningMeanStd",
    },
    "ppo2.ppo2": {
        "legacy.baselines.ppo2": "learn",
        "legacy.baselines.actor_critic": "safemean",
        "legacy.common.schedules": "constfn",
        INTERNAL: "Model Runner",
    },
    "a2c.a2c": {"legacy.baselines.a2c": "learn", INTERNAL: "Model Runner"},
    "ppo2.{model,runner}": {INTERNAL: "Model Runner"},
    "a2c.runner": {INTERNAL: "Runner"},
    "{ppo2.policies,a2c.policies}": {
        "legacy.baselines.early_policies": "MlpPolicy CnnPolicy LstmPolicy LnLstmPolicy",
        "legacy.tensorflow.baselines.models": "nature_cnn",
    },
    "acer.acer": {"legacy.baselines.acer": "learn", INTERNAL: "Model Acer"},
    "acer.acer_simple": {"legacy.baselines.acer": "learn=learn_simple", INTERNAL: "Model Runner Acer"},
    "acer.policies": {"legacy.baselines.acer": "AcerCnnPolicy AcerLstmPolicy"},
    "ppo1.mlp_policy": {"legacy.baselines.mpi_policies": "MlpPolicy"},
    "ppo1.cnn_policy": {"legacy.baselines.mpi_policies": "CnnPolicy"},
    "trpo_mpi.nosharing_cnn_policy": {"legacy.baselines.mpi_policies": "CnnPolicy=NoSharingCnnPolicy"},
    "deepq{,.deepq,.simple}": {
        "legacy.baselines.deepq": "learn load_act load=load_act ActWrapper",
        "legacy.common.buffers": "ReplayBuffer PrioritizedReplayBuffer",
        "legacy.baselines.wrappers": "wrap_atari_dqn",
        "legacy.tensorflow.baselines.deepq": "build_act build_train",
    },
    "deepq.models": {"legacy.baselines.networks": "mlp=q_mlp cnn_to_mlp build_q_func"},
    "deepq.{utils,build_graph}": {
        "legacy.baselines.variables": "load_state save_state",
        "legacy.tensorflow.baselines.feeds": "BatchInput ObservationInput PlaceholderTfInput TfInput Uint8Input",
        "legacy.tensorflow.baselines.deepq": "build_act build_act_with_param_noise build_train",
        "legacy.tensorflow.q_learning": "default_param_noise_filter",
        "legacy.tensorflow.variables": _SCOPES,
    },
    "acktr.acktr": {"legacy.baselines.acktr": "learn", INTERNAL: "Model"},
    "acktr.acktr_disc": {"legacy.baselines.acktr": "learn=learn_disc", INTERNAL: "Model Runner"},
    "acktr.acktr_cont": {"legacy.baselines.acktr_cont": "learn", INTERNAL: "rollout"},
    "acktr.policies": {
        "legacy.baselines.acktr_cont": "GaussianMlpPolicy",
        "legacy.baselines.early_policies": "CnnPolicy=AcktrCnnPolicy",
    },
    "acktr.value_functions": {"legacy.baselines.acktr_cont": "NeuralNetValueFunction"},
    "{acktr.filters,common.filters}": {"legacy.baselines.acktr_cont": "ZFilter"},
    "acktr.{kfac,kfac_utils,utils}": {"legacy.tensorflow.losses": "kl_div", INTERNAL: "KfacOptimizer gmatmul dense"},
    "ppo1.pposgd_simple": {"legacy.baselines.mpi_learners": "learn=learn_ppo1"},
    "trpo_mpi.trpo_mpi": {"legacy.baselines.mpi_learners": "learn=learn_trpo"},
    "gail.trpo_mpi": {"legacy.baselines.gail": "learn"},
    "gail.behavior_clone": {"legacy.baselines.gail": "learn=clone"},
    "gail.adversary": {
        "legacy.baselines.gail": "TransitionClassifier",
        "legacy.tensorflow.losses": "logsigmoid logit_bernoulli_entropy",
    },
    "gail.mlp_policy": {"legacy.baselines.gail": "MlpPolicy"},
    "gail.dataset.mujoco_dset": {"legacy.baselines.gail_data": "Dset Mujoco_Dset"},
    "gail.run_mujoco": {"legacy.commands.gail": "argsparser get_task_name main runner"},
    "ddpg.{ddpg,ddpg_learner,training}": {"legacy.baselines.ddpg": "learn train", INTERNAL: "DDPG"},
    "ddpg.{models,memory}": {
        "legacy.baselines.ddpg_parts": "Actor Critic Memory",
        "legacy.tensorflow.baselines.ddpg": "Model",
    },
    "her.her": {"legacy.baselines.her": "learn"},
    "her.experiment.config": {"legacy.baselines.her": "DEFAULT_PARAMS DEFAULT_ENV_PARAMS"},
    "run": {
        "legacy.commands.run": "build_env get_alg_module get_env_type get_learn_function main parse_cmdline_kwargs "
        "train get_default_network get_learn_function_defaults",
        "legacy.commands.command": "configure_logger=start_log",
    },
    **commands("baselines"),
    "a2c.utils": {
        f"{_SAME}a2c.utils": "*",
        "legacy.tensorflow.baselines.layers": f"{_LAYERS} lstm lnlstm",
        "legacy.tensorflow.losses": "avg_norm cat_entropy=entropy cat_entropy_softmax=entropy_of_probabilities "
        "check_shape "
        "get_by_index gradient_add mse=half_squared_error q_explained_variance",
        "legacy.tensorflow.variables": "find_trainable_variables",
        "legacy.baselines.own_learners": "Scheduler",
    },
    "deepq.replay_buffer": {"legacy.common.buffers": "ReplayBuffer PrioritizedReplayBuffer"},
    "ddpg.noise": {f"{_SAME}common.noise": "*"},
}
