# shellcheck shell=bash
project eriklindernoren/ML-From-Scratch a2806c6
needs progressbar2 terminaltables scikit-learn

WEIGHTS='[layer.W for layer in self.model.layers[::2]]' resumes 450 mlfromscratch/examples/deep_q_network.py
