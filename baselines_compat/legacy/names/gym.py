"""gym 0.10 to 0.21.

Where 0.21 changed what 0.15.7 had, 0.15.7 holds. `Tuple.seed(0)` and `Dict.seed(0)` give every part that seed.
`flatten` returns float32 for a Box or a Discrete, and keeps a MultiDiscrete's numbers. `FlattenObservation` is
unbounded. `Box.contains` ignores the dtype, and a Box's `repr` is its shape. `info["episode"]` has Python's numbers.
`AtariPreprocessing`'s seventh argument is `scale_obs`.
"""

from baselines_compat.legacy.names.unsupported import INTERNAL

VERSION = "0.21.0"
_BASES = "Env GoalEnv Wrapper ObservationWrapper RewardWrapper ActionWrapper"
_LOGGING = "undo_logger_setup=leave_logging logger_setup=leave_logging"
_MUJOCO = (
    "AntEnv HalfCheetahEnv HopperEnv HumanoidEnv HumanoidStandupEnv InvertedDoublePendulumEnv InvertedPendulumEnv "
    "PusherEnv ReacherEnv SwimmerEnv Walker2dEnv"
)
_DROPPED = "!was dropped from gym, and has no successor."

MODULES: dict[str, dict[str, str]] = {
    "": {
        "envs": _BASES,
        "envs.spaces": "Space",
        "envs.registration": "make register spec",
        "legacy.gym.early": f"{_LOGGING} upload benchmark_spec",
    },
    "core": {"envs": _BASES, "envs.spaces": "Space"},
    "configuration": {"legacy.gym.early": _LOGGING},
    "benchmarks": {"legacy.gym.early": "benchmark_spec"},
    "scoreboard{,.api}": {"legacy.gym.early": "upload"},
    "monitoring{,.video_recorder}": {"logs.video": "VideoRecorder", "legacy.gym.monitor": "load_results"},
    "version": {"legacy.names.gym": "VERSION"},
    "error": {
        "envs.error": "Error Unregistered UnregisteredEnv DeprecatedEnv DependencyNotInstalled ResetNeeded "
        "UnsupportedMode",
        "legacy.gym.errors": "APIConnectionError APIError AlreadyPendingCallError AuthenticationError "
        "ClosedEnvironmentError CustomSpaceError DoubleWrapperError InvalidAction InvalidFrame "
        "InvalidRequestError NoAsyncCallError RateLimitError ResetNotAllowed RetriesExceededError "
        "UnregisteredBenchmark UnseedableEnv VideoRecorderError WrapAfterConfigureError",
    },
    "logger": {
        "logs.logger": "DEBUG INFO WARN ERROR DISABLED",
        "legacy.gym.utils": "MIN_LEVEL debug info warn deprecation error set_level setLevel=set_level",
    },
    "spaces": {
        "envs.spaces": "Space Box Discrete MultiDiscrete MultiBinary Tuple Dict",
        "envs.flatten": "flatdim flatten unflatten flatten_space",
        "@gym.spaces.prng": "*",
    },
    "spaces.{space,box,discrete,multi_discrete,multi_binary,tuple,tuple_space,dict,dict_space,utils}": {
        "@gym.spaces": "*"
    },
    "spaces.prng": {"envs.seeding": "np_random=for_spaces.stream seed=seed_spaces"},
    "utils{,.ezpickle,.colorize}": {
        "legacy.gym.utils": "EzPickle",
        "legacy.common.console": "colorize",
        "legacy.gym.early": "reraise",
    },
    "utils.env_checker": {"legacy.common.env_checker": "check_env"},
    "utils.seeding": {"envs.seeding": "np_random hash_seed create_seed"},
    "utils.{atomic_write,closer,json_utils,play}": {INTERNAL: "atomic_write Closer json_encode_np play PlayPlot"},
    "envs": {"envs.registration": "registry register make spec"},
    "envs.registration": {
        "envs.registration": "EnvRegistry EnvSpec registry load register make spec",
        "!is not needed: an Env's _step and _reset are called without it.": "patch_deprecated_methods",
        INTERNAL: "namespace load_env_plugins",
    },
    "envs.atari{,.atari_env,.environment}": {"atari.env": "AtariEnv ACTION_MEANING"},
    "envs.classic_control{,.cartpole,.continuous_mountain_car,.mountain_car,.pendulum}": {
        "envs.suites.classic_control": "AcrobotEnv CartPoleEnv Continuous_MountainCarEnv MountainCarEnv PendulumEnv "
        "angle_normalize"
    },
    "envs.classic_control.acrobot": {
        "@gym.envs.classic_control": "*",
        "@gymnasium.envs.classic_control.acrobot": "bound wrap",
    },
    "envs.classic_control.rendering": {
        "legacy.gym.rendering": "Viewer SimpleImageViewer Geom Transform FilledPolygon PolyLine Line Point Compound "
        "make_circle make_polygon make_polyline make_capsule Image"
    },
    "envs.box2d{,.bipedal_walker,.car_racing,.lunar_lander}": {
        "envs.suites.box2d": "BipedalWalker BipedalWalkerHardcore CarRacing LunarLander LunarLanderContinuous"
    },
    "envs.box2d.car_dynamics": {"@gymnasium.envs.box2d.car_dynamics": "Car"},
    "envs.toy_text{,.cliffwalking,.discrete,.nchain,.taxi,.guessing_game,.hotter_colder,.kellycoinflip,.roulette}": {
        "envs.suites.toy_text": "BlackjackEnv CliffWalkingEnv DiscreteEnv FrozenLakeEnv NChainEnv TaxiEnv "
        "categorical_sample",
        _DROPPED: "GuessingGame HotterColder KellyCoinflipEnv KellyCoinflipGeneralizedEnv RouletteEnv",
    },
    "envs.toy_text.blackjack": {
        "@gym.envs.toy_text": "*",
        "@gymnasium.envs.toy_text.blackjack": "cmp deck draw_card draw_hand is_bust is_natural score sum_hand "
        "usable_ace",
    },
    "envs.toy_text.frozen_lake": {
        "envs.suites.toy_text": "FrozenLakeEnv",
        "@gymnasium.envs.toy_text.frozen_lake": "LEFT DOWN RIGHT UP MAPS generate_random_map",
    },
    "envs.mujoco{,.mujoco_env,.ant,.half_cheetah,.hopper,.humanoidstandup,.inverted_double_pendulum,"
    ".inverted_pendulum,.pusher,.reacher,.swimmer,.walker2d,.striker,.thrower}": {
        "envs.suites": "__file__=MUJOCO_FILE",
        "envs.suites.mujoco": _MUJOCO,
        "envs.suites.mujoco_py.env": "DEFAULT_SIZE MujocoEnv convert_observation_to_space",
        _DROPPED: "StrikerEnv ThrowerEnv",
    },
    "envs.mujoco.humanoid": {"@gym.envs.mujoco": "*", "envs.suites.mujoco_py.env": "mass_center=mass_center_x"},
    "envs.mujoco.swimmer_v3": {"@gym.envs.mujoco": "*"},
    **{
        f"envs.mujoco.{name}_v3": {
            "@gym.envs.mujoco": "*",
            f"@gymnasium.envs.mujoco.{name}_v4": "DEFAULT_CAMERA_CONFIG",
            "envs.suites.mujoco_py.env": "mass_center",
        }
        for name in ("ant", "half_cheetah", "hopper", "humanoid", "walker2d")
    },
    "envs.robotics{,.fetch_env,.hand_env,.robot_env,.fetch.pick_and_place,.fetch.push,.fetch.reach,.fetch.slide,"
    ".hand.manipulate,.hand.reach}": {
        "envs.suites.robotics": "FetchPickAndPlaceEnv FetchPushEnv FetchReachEnv FetchSlideEnv HandBlockEnv "
        "HandEggEnv HandPenEnv HandReachEnv",
        "envs.suites.mujoco_py.robots": "FetchEnv HandEnv RobotEnv goal_distance",
        "!is not offered. Derive from HandBlockEnv or HandEnv.": "ManipulateEnv",
    },
    "envs.robotics.rotations": {
        "@gymnasium_robotics.utils.rotations": "euler2mat euler2point_euler euler2quat get_parallel_rotations "
        "mat2euler mat2quat normalize_angles point_euler2euler point_quat2quat quat2axisangle quat2euler quat2mat "
        "quat2point_quat quat_conjugate quat_identity quat_mul quat_rot_vec round_to_straight_angles subtract_euler"
    },
    "envs.robotics.utils": {
        "@gymnasium_robotics.utils.mujoco_py_utils": "mocap_set_action reset_mocap2body_xpos reset_mocap_welds "
        "robot_get_obs",
        "envs.suites.mujoco_py.robots": "ctrl_set_action",
    },
    "envs.algorithmic{,.algorithmic_env,.copy_,.duplicated_input,.repeat_copy,.reverse,.reversed_addition}": {
        _DROPPED: "AlgorithmicEnv CopyEnv DuplicatedInputEnv RepeatCopyEnv ReverseEnv ReversedAdditionEnv"
    },
    "wrappers": {
        "envs.time_limit": "TimeLimit",
        "envs.flatten": "FlattenObservation FlattenDictWrapper=FlattenObservation",
        "legacy.gym.wrappers": "ClipAction FilterObservation FrameStack GrayScaleObservation LazyFrames "
        "OrderEnforcing PixelObservationWrapper RecordEpisodeStatistics RescaleAction ResizeObservation "
        "TimeAwareObservation TransformObservation TransformReward",
        "legacy.gym.early": "SkipWrapper",
        "legacy.gym.normalize": "NormalizeObservation NormalizeReward",
        "legacy.gym.atari_preprocessing": "AtariPreprocessing",
        "legacy.gym.monitor": "Monitor RecordVideo capped_cubic_video_schedule",
    },
    "wrappers.{atari_preprocessing,clip_action,dict,filter_observation,frame_skipping,flatten_observation,frame_stack,"
    "gray_scale_observation,order_enforcing,pixel_observation,record_episode_statistics,record_video,"
    "rescale_action,resize_observation,time_aware_observation,time_limit,transform_observation,transform_reward}": {
        "@gym.wrappers": "*"
    },
    "wrappers.{monitor,monitoring}": {"@gym.wrappers": "*", "legacy.gym.monitor": "load_results"},
    "wrappers.normalize": {
        "@gym.wrappers": "*",
        "support.running_stats": "RunningMeanStd update_mean_var_count_from_moments=merge_moments",
    },
    "wrappers.monitoring.video_recorder": {"logs.video": "VideoRecorder", INTERNAL: "ImageEncoder TextEncoder"},
    "wrappers.monitoring.stats_recorder": {INTERNAL: "StatsRecorder"},
    "vector{,.async_vector_env,.sync_vector_env,.vector_env}": {
        "legacy.gym.vector": "VectorEnv VectorEnvWrapper SyncVectorEnv AsyncVectorEnv make"
    },
    "vector.utils{,.misc,.numpy_utils,.shared_memory,.spaces}": {
        "legacy.common.mpi": "clear_mpi_env_vars",
        "legacy.gym.batches": "CloudpickleWrapper batch_space concatenate create_empty_array create_shared_memory "
        "read_from_shared_memory write_to_shared_memory",
    },
}
