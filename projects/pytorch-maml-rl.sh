# shellcheck shell=bash
project tristandeleu/pytorch-maml-rl 21d4ba1ccd300a403928e6db553c9529bcc3fbdf maml_rl configs train.py test.py

sed -i -E 's/^(num-batches|meta-batch-size|fast-batch-size):.*/\1: 2/' configs/maml/*.yaml
for task in halfcheetah-vel ant-dir; do
    check train.py --config configs/maml/$task.yaml --output-folder $task --seed 1 --num-workers 2
done
check test.py --config ant-dir/config.json --policy ant-dir/policy.th --output ant-dir/results.npz \
    --meta-batch-size 2 --num-batches 1 --num-workers 2
