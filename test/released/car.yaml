# Every parameter, at its default. Copy this file, change what you need, and launch with
# params_file:=your.yaml. The /**/ keys match in any namespace.

/**/perception:
  ros__parameters:
    # sensor_msgs/Image, or CompressedImage if the name ends in /compressed.
    image_topic: camera/image_raw

    # These five are read once, at start-up.
    model: ""        # a bundle's folder; empty for the shipped model
    device: cpu      # cpu, cuda or tensorrt; one that doesn't work is refused
    threads: 1       # for ONNX Runtime; try `abc-perception bench --threads 2` first
    crops: false     # take every image as the picture of one sign
    autostart: true  # false leaves the lifecycle to your own manager

    # Later levels give way this long after a frame arrived. 0 is no deadline. Level 1 always runs.
    deadline_ms: 0.0
    # Publish NO_CAMERA after this long without a new frame.
    camera_timeout_s: 0.5
    # The confidence at which level 1 says urgent. 0 is the model's own. Raising it gives fewer
    # false brakes and more missed signs.
    threshold: 0.0
    # Where a sign's centre must lie: left, top, right, bottom, as shares of the frame.
    search_region: [0.0, 0.0, 1.0, 1.0]
    # The real width of your signs. With it and a calibrated camera_info, signs get a distance.
    sign_size_m: 0.0

/**/brake_guard:
  ros__parameters:
    # These two are read once, at start-up.
    drive_type: twist  # twist, twist_stamped, or ackermann (AckermannDriveStamped)
    rate_hz: 50.0      # the output repeats at least this often

    # A sign counts once it is this near or this share of the frame wide, whichever comes first.
    brake_distance_m: 1.0
    brake_width_fraction: 0.05

    # An urgent sign brakes from its first frame. Seen in confirm_frames frames, it holds the car
    # even out of view. Until then, release_frames frames without it let the car go.
    confirm_frames: 3
    release_frames: 3

    stop_time_s: 3.0   # at a stop sign, from the start of braking
    creep_speed: 0.15  # m/s, past a yield sign
    creep_time_s: 1.0  # after a yield sign has left the view
    block_time_s: 5.0  # after a road-closed sign has left the view, unless the car turned away
    speed_scale: 0.02  # m/s for each km/h: a 30 sign allows 0.6 m/s

    # The car stops when level 1 or the planner is silent for this long, on the steady clock.
    perception_timeout_s: 0.3
    command_timeout_s: 0.3
    # It also stops on frames older than this. Set 0 only if the camera's clock can't be synchronised.
    max_frame_age_s: 0.5

    # What a label of any level means; the finest one listed wins. Your entries are added to these.
    # Urgent signs: stop, creep, block or ignore. An urgent sign with no entry is a stop sign.
    # Other signs: a limit in km/h, or lift.
    actions:
      stop: stop
      yield: creep
      road_closed: block
      no_entry: block
      no_vehicles: block
      speed_limit_20: 20
      speed_limit_30: 30
      speed_limit_50: 50
      speed_limit_60: 60
      speed_limit_70: 70
      speed_limit_80: 80
      speed_limit_100: 100
      speed_limit_120: 120
      end_speed_limit_80: lift
      end_all_limits: lift

# Started by source:=<device, video, folder or bag>.
/**/source:
  ros__parameters:
    bag_topic: ""  # which camera to play, if a bag has several
    rate_hz: 30.0  # for a folder of pictures
    loop: false

# Started by source:=sim.
/**/simulator:
  ros__parameters:
    # "GTSRB-id x y" in metres: x along the track, y to the left. Signs are 8 cm wide.
    signs: ["1 2.2 -0.25", "12 3.9 -0.25", "14 5.8 -0.25"]
    cruise_speed: 1.0  # m/s that the built-in driver asks for
    rate_hz: 30.0
