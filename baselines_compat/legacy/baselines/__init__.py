"""OpenAI baselines' learners, wrappers and helpers. The learners are built on the classes of `stable_baselines`."""
