# The shipped bundle is one run of this recipe.
hierarchy: ../hierarchies/driving.yaml    # relative to this file
seed: 0
validation_share: 0.03                    # of each GTSRB class's tracks, and at least one
clutter: [cifar100, grocery, caltech101]  # data sets with no signs in them
grey_share: 0                             # of the pictures are grey
needs_colour: true                        # refuse grey frames

proposer:               # the thorough look, for all signs
  stem: patches         # 4x4 pixels at a time, all in int8; or "pixels"
  widths: [32, 16, 48]  # of the stem, the layer after it (0 for none), and those at stride 8
  depth: 3              # further convolutions at stride 8
  scenes: 60000         # composed training pictures
  schedule: {epochs: 26, batch_size: 48, learning_rate: 0.01, weight_decay: 0.03}

quick_look:             # for urgent signs only. Without it, level 1 waits for the proposer.
  stem: patches
  widths: [32, 0, 32]
  depth: 2
  last_dilation: 2      # the last filter is spread out, to see the whole of a tall light
  scenes: 60000
  schedule: {epochs: 36, batch_size: 48, learning_rate: 0.012, weight_decay: 0.03}

mining:                   # the amounts are those of each round
  rounds: 3               # the classifier's epochs are shared out among them
  threshold: 0.26         # below the working thresholds, to collect near misses too
  scenes: 18000
  empty_scenes: 3000      # with nothing pasted in
  road_passes: 2          # over the GTSDB frames, each at another scale and lighting
  photo_passes: 2         # over the clutter photos, likewise
  most_background: 110000 # crops. Those that the classifier so far gets wrong are kept first.

classifier:
  crop_size: 48
  feedback: true       # Classification Feature Feedback
  refines_boxes: true  # stage 1 also corrects the candidate's box
  lifts_shadows: true  # it reads the square roots of the pixels
  photo_share: 0.375   # of a batch is GTSRB's photos
  stages:              # a convolution is [channels, stride]
    - {trunk: [[32, 3], [32, 1], [64, 2], [64, 1]], branch: [[64, 2]], hidden: 96}
    - {trunk: [[96, 1], [128, 2]], branch: [], hidden: 128}
    - {trunk: [[128, 1], [128, 1]], branch: [], hidden: 256}
  loss_weights:        # from this epoch on: a weight for each level
    0: [0.42, 0.1, 0.48]
  schedule: {epochs: 60, batch_size: 256, learning_rate: 0.004, weight_decay: 0.07}

# Chosen on the track benchmark, and closer_look on GTSRB's validation signs.
thresholds:
  proposal: 0.3       # a candidate of the proposer is cropped
  quick: 0.31         # a candidate of the quick look is cropped
  sign: 0.66          # a crop is a sign, and not background
  urgent: 0.87        # level 1 says urgent
  second_look: 0.15   # a crop that may be urgent, or is badly cut, is cut and judged again
  closer_look: 0.98   # a fine class that is less sure is judged on four closer crops too
  label: 0.6          # any other label is given instead of "unknown"
  tracked: 0.45       # a crop is still the sign that was tracked there
  crop_weight: 0.4    # how far stage 1's log odds count towards "sign" and "urgent"
  proposal_weight: 1  # how far those of its candidate do
  surest_look: 0.83   # and they count only up to this
