rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  custom_data: null
  duration:
    nanoseconds: 205000000
  files:
  - duration:
      nanoseconds: 205000000
    message_count: 18
    path: bag.mcap
    starting_time:
      nanoseconds_since_epoch: 1100000000
  message_count: 18
  relative_file_paths:
  - bag.mcap
  ros_distro: rosbags
  starting_time:
    nanoseconds_since_epoch: 1100000000
  storage_identifier: mcap
  topics_with_message_count:
  - message_count: 3
    topic_metadata:
      name: /camera/image_raw/compressed
      offered_qos_profiles: ''
      serialization_format: cdr
      type: sensor_msgs/msg/CompressedImage
      type_description_hash: 
        RIHS01_15640771531571185e2efc8a100baf923961a4d15d5569652e6cb6691e8e371a
  - message_count: 3
    topic_metadata:
      name: /abc/ground_truth
      offered_qos_profiles: ''
      serialization_format: cdr
      type: abc_msgs/msg/HierarchicalPrediction
      type_description_hash: 
        RIHS01_66bf6ddb42f4627d3517515ab3a195b603df2cce1ab960d994e153ec4dd0ce69
  - message_count: 3
    topic_metadata:
      name: /abc/level1
      offered_qos_profiles: ''
      serialization_format: cdr
      type: abc_msgs/msg/HierarchicalPrediction
      type_description_hash: 
        RIHS01_66bf6ddb42f4627d3517515ab3a195b603df2cce1ab960d994e153ec4dd0ce69
  - message_count: 3
    topic_metadata:
      name: /abc/level2
      offered_qos_profiles: ''
      serialization_format: cdr
      type: abc_msgs/msg/HierarchicalPrediction
      type_description_hash: 
        RIHS01_66bf6ddb42f4627d3517515ab3a195b603df2cce1ab960d994e153ec4dd0ce69
  - message_count: 3
    topic_metadata:
      name: /abc/level3
      offered_qos_profiles: ''
      serialization_format: cdr
      type: abc_msgs/msg/HierarchicalPrediction
      type_description_hash: 
        RIHS01_66bf6ddb42f4627d3517515ab3a195b603df2cce1ab960d994e153ec4dd0ce69
  - message_count: 3
    topic_metadata:
      name: /abc/brake
      offered_qos_profiles: ''
      serialization_format: cdr
      type: abc_msgs/msg/BrakeState
      type_description_hash: 
        RIHS01_17b71412d912f14b3944e38d012148c3110871e331294ddaf44adc68c231446e
  version: 8
