# The shipped bundle's networks and thresholds, with about as much training as all its rounds.
hierarchy: ../hierarchies/driving.yaml  # relative to this file
seed: 0
validation_share: 0.07        # of each GTSRB class's tracks, and at least one
clutter: [cifar100, grocery]  # data sets with no signs in them
grey_share: 0.14              # of the pictures are grey
needs_colour: true            # refuse grey frames: the model misses no-entry signs and red lights in them

proposer:
  stem: patches         # 4x4 pixels at a time, all in int8; or "pixels"
  widths: [32, 16, 48]  # of the stem, the layer after it, and those at stride 8
  depth: 3              # further convolutions at stride 8
  scenes: 56000         # composed training pictures
  schedule: {epochs: 27, batch_size: 48, learning_rate: 0.008, weight_decay: 0.03}

mining:
  threshold: 0.3       # below the working threshold, to collect near misses too
  scenes: 40000
  empty_scenes: 9000   # with nothing pasted in
  road_passes: 3       # over the GTSDB frames, each at another scale and lighting
  photo_passes: 3      # over the clutter photos, likewise

classifier:
  crop_size: 32
  feedback: true       # Classification Feature Feedback
  refines_boxes: true  # stage 1 also corrects the proposer's box
  stages:              # a convolution is [channels, stride]
    - {trunk: [[16, 1], [32, 2], [32, 1], [64, 2], [64, 1]], branch: [[64, 2]], hidden: 96}
    - {trunk: [[96, 1], [128, 2]], branch: [], hidden: 128}
    - {trunk: [[128, 1], [128, 1]], branch: [], hidden: 256}
  loss_weights:        # from this epoch on: a weight for each level
    0: [0.5, 0.1, 0.4]
  schedule: {epochs: 66, batch_size: 128, learning_rate: 0.003, weight_decay: 0.05}

# Chosen on the track benchmark.
thresholds:
  proposal: 0.33        # a candidate is cropped
  sign: 0.6             # a crop is a sign, and not background
  urgent: 0.975         # level 1 says urgent
  label: 0.6            # any other label is given instead of "unknown"
  tracked: 0.4          # a crop is still the sign that was tracked there
  proposal_weight: 0.5  # how far the proposer's log odds count beside stage 1's
