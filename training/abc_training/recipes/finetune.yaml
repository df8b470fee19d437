# The recipe of `abc-train finetune`.
seed: 0

scenes: 3000  # composed pictures for the proposer
proposer: {epochs: 4, batch_size: 32, learning_rate: 0.001}

mining: {threshold: 0.25, scenes: 3000, road_passes: 3}

steps_per_epoch: 200  # of the classifier
classifier: {epochs: 5, batch_size: 64, learning_rate: 0.0012}
distillation: 1.5     # more keeps old signs better, and learns new ones more slowly

hall_share: 0.4  # of the mining, the steps and the learning rate, if the material shows no sign
