# shellcheck shell=bash
project openai/large-scale-curiosity e0a6986

CUDA_VISIBLE_DEVICES=0 trains opt_tot run.py
