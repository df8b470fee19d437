# The recipe of the shipped bundle.
hierarchy: ../hierarchies/driving.yaml  # relative to this file
seed: 0
validation_share: 0.07  # of each GTSRB class's tracks, and at least one

proposer:
  widths: [16, 32, 32]  # at strides 2, 4 and 8
  depth: 3              # further convolutions at stride 8
  scenes: 40000         # composed training pictures
  schedule: {epochs: 20, batch_size: 64, learning_rate: 0.008, weight_decay: 0.03}

mining:
  threshold: 0.15  # far below the working threshold, to collect near misses too
  scenes: 40000
  road_passes: 7   # over the GTSDB frames, each at another scale and lighting

classifier:
  crop_size: 32
  feedback: true  # Classification Feature Feedback
  stages:         # a convolution is [channels, stride]
    - {trunk: [[16, 1], [32, 2], [32, 1], [64, 2], [64, 1]], branch: [[64, 2]], hidden: 96}
    - {trunk: [[96, 1], [128, 2]], branch: [], hidden: 128}
    - {trunk: [[128, 1], [128, 1]], branch: [], hidden: 256}
  loss_weights:   # from this epoch on: a weight for each level
    0: [0.6, 0.2, 0.2]
    2: [0.3, 0.3, 0.4]
    6: [0.4, 0.15, 0.45]
  schedule: {epochs: 42, batch_size: 256, learning_rate: 0.005, weight_decay: 0.08}

# Chosen on validation frames: roads, toy signs and sign-free rooms.
thresholds:
  proposal: 0.4  # a candidate is cropped
  sign: 0.8      # a crop is a sign, and not background
  urgent: 0.93   # level 1 says urgent
  label: 0.6     # any other label is given instead of "unknown"
