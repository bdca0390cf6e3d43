# shellcheck shell=bash
project Stable-Baselines-Team/rl-colab-notebooks cff3b8dcb08f9b76cddfda521d16e1886077a13a
# The zoo's notebook installs today's optuna, which has moved the sampler that the zoo imports.
needs nbclient ipykernel optuna==2.10.1 'setuptools<81'

# The copies load the extension, have fewer steps, episodes and trials, and take highway-env as it was then.
sed -i -E 's/%tensorflow_version/%load_ext baselines_compat\\n&/
    s/(total_timesteps=|learn\(|n_timesteps = )(int\([0-9.e]+\)|[0-9]+)/\11200/
    s/(--n-timesteps|-n) [0-9]+/\1 300/; s/--n-trials 1000/--n-trials 2/; s/num_steps=10000/num_steps=300/
    s/(episodes|window)=(100|50)/\1=2/; s/video_length=500/video_length=50/; s/range\(1000\)/range(100)/
    s|/tmp/gym/|gym_logs/|; s|git\+https://github.com/eleurent/highway-env#egg=highway-env|highway-env==1.2|' ./*.ipynb
# Four shell lines of the zoo's notebook fail, through its own stale paths and its `-m train.py`.
for notebook in ./*.ipynb; do
    check -m jupyter execute --inplace "$notebook"
done
