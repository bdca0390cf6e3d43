"""Each launcher's envs and own flags, and the usual Atari games. Workers import these, so none loads torch."""
